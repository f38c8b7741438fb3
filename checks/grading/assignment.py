"""An assignment: the task, the course's conventions, the shape of the code, the points and the limits."""

import keyword
import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

from ...reference.errors import BadInput
from ...reference.files.text import read_text
from ...reference.numbers import exact

FORMAT = 1
Section = TypeVar("Section", "Code", "Rules", "Limits")


@dataclass(frozen=True)
class Code:
    """A function of the whole input or, if `decide` names a method, a class that plays round by round."""

    name: str = ""
    arguments: tuple[str, ...] = ()
    returns: str = ""
    decide: str = ""
    update: str = ""
    update_arguments: tuple[str, ...] = ()
    arrays: bool = False
    file: str = ""
    libraries: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rules:
    tie: str = "1"
    labels: str = "0/1"
    update: str = "linear"
    entries: str = "costs"
    least: int = 0
    #: Every input has this rate, unless it is 0.
    epsilon: float = 0.0
    largest_epsilon: float = 0.9999
    tolerance: float = 1e-9
    target: str = "2m+log2(n)"


@dataclass(frozen=True)
class Limits:
    seconds: float = 1.0
    total_seconds: float = 300.0
    memory_mb: int = 2048


@dataclass(frozen=True)
class Assignment:
    task: str
    title: str
    points: Mapping[str, Fraction]
    code: Code = field(default_factory=Code)
    rules: Rules = field(default_factory=Rules)
    limits: Limits = field(default_factory=Limits)
    seed: int = 0


def _builtin(task: str, points: Mapping[str, int], code: Code, **rules: Any) -> Assignment:
    return Assignment(task, task, {part: Fraction(worth) for part, worth in points.items()}, code, Rules(**rules))


def _weighting(task: str, name: str, entries: str, **rules: Any) -> Assignment:
    points = {"first-round": 1, "basics": 3, "fractions": 1, **_HARDER}
    return _builtin(task, points, Code(name, (entries, "epsilon"), "distributions"), entries=entries, **rules)


_HARDER = {"epsilon": 1, "many-experts": 1, "long-runs": 1, "comebacks": 2}
BUILTIN = {
    assignment.task: assignment
    for assignment in (
        _builtin(
            "wm",
            {"first-round": 1, "basics": 3, "ties": 1, **_HARDER},
            Code("weighted_majority", ("advice", "outcomes", "epsilon"), "predictions"),
        ),
        _weighting("rwm", "randomized_weighted_majority", "costs"),
        _weighting("mwu", "multiplicative_weights", "payoffs", least=-1),
        _weighting("hedge", "hedge", "costs", update="exponential"),
        _builtin(
            "game",
            {"square": 4, "rectangular": 3, "accuracy": 3},
            Code("solve_game", ("matrix", "delta")),
            entries="payoffs",
            least=-1,
        ),
        _builtin(
            "adversary",
            {"two-experts": 3, "perfect-expert": 3, "general": 4},
            Code("force_mistakes", ("n", "m", "mistakes", "epsilon")),
        ),
        _builtin("problems", {"trace": 5, "regret": 5, "epsilon": 3, "adversary": 2, "game": 3, "bound": 2}, Code()),
    )
}

_RATES = ("epsilon", "largest_epsilon")
#: The rules that mean something for each task.
RULES = {
    "wm": ("tie", "labels", "update", *_RATES),
    **dict.fromkeys(("rwm", "mwu", "hedge"), ("entries", "least", "update", *_RATES, "tolerance")),
    "game": ("entries", "least"),
    "adversary": ("tie", "labels", "target"),
    "problems": ("tie",),
}
_CHOICES: dict[str, tuple[object, ...]] = {
    "tie": ("1", "0", "-1", "any"),
    "labels": ("0/1", "-1/+1"),
    "update": ("linear", "exponential", "power"),
    "entries": ("costs", "payoffs"),
    "least": (0, -1),
    "target": ("2m+log2(n)", "2m"),
}
_RANGES = {
    "epsilon": (0.001, 0.9999),
    "largest_epsilon": (0.1, 0.9999),
    "tolerance": (1e-10, 0.01),
    "seconds": (0.05, 600),
    "total_seconds": (1, 7200),
    "memory_mb": (512, 1 << 20),
}


def load(task: str | os.PathLike[str] | Assignment) -> Assignment:
    """A built-in task by its name, or an assignment file."""
    if isinstance(task, Assignment):
        return task
    if task in BUILTIN:
        return BUILTIN[str(task)]
    if not Path(task).is_file():
        raise BadInput(f"{str(task)!r} is neither an assignment file nor one of the tasks {', '.join(BUILTIN)}")
    try:
        return parse(tomllib.loads(read_text(task, 100_000)))
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise BadInput(f"this is not TOML: {error}", str(task), int(line[1]) if line else None) from None
    except BadInput as error:
        raise error.at(str(task)) from None


def parse(data: Mapping[str, Any]) -> Assignment:
    if data.get("format", FORMAT) != FORMAT:
        raise BadInput(f"the file has format {data['format']!r}, and this release reads format {FORMAT}")
    _known(data, ("format", "task", "title", "seed", "code", "rules", "points", "limits"), "the file")
    base = BUILTIN[_one_of(data.get("task"), tuple(BUILTIN), "task")]
    given = {name: _typed(data.get(name, {}), {}, f"[{name}]") for name in ("code", "rules", "points", "limits")}
    rules = _section(base.rules, given["rules"], RULES[base.task], "rules")
    for name, choices in _CHOICES.items():
        _one_of(getattr(rules, name), choices, name)
    if base.task == "problems" and (given["code"] or rules.tie == "any"):
        raise BadInput("a problem set has no [code], and its tie is 1 or 0")
    return Assignment(
        base.task,
        _typed(data.get("title", base.title), "", "title").strip() or base.title,
        _points(given["points"], base.points),
        _code(base, rules, given["code"]) if base.task != "problems" else base.code,
        rules,
        _section(base.limits, given["limits"], tuple(vars(base.limits)), "limits"),
        _typed(data.get("seed", 0), 0, "seed"),
    )


def _code(base: Assignment, rules: Rules, given: Mapping[str, Any]) -> Code:
    voting, plays = base.task == "wm", base.task not in ("game", "adversary")
    tables = ("advice", "outcomes") if voting else (rules.entries,)
    is_class = plays and bool({"decide", "update", "update_arguments"} & set(given))
    default, offered = base.code, base.code.arguments
    if is_class:
        each_round = ("advice", "outcome") if voting else tables
        default = replace(default, arguments=("n", "epsilon"), update="update", update_arguments=each_round)
        offered = ("n", "T", "epsilon", "beta")
    elif plays:
        default, offered = replace(default, arguments=(*tables, "epsilon")), (*tables, "n", "T", "epsilon", "beta")
    keys = tuple(vars(default)) if plays else ("name", "arguments", "arrays", "file", "libraries")
    code = _section(default, given, keys, "code")
    for key in ("name", "decide", "update") if is_class else ("name",):
        if not getattr(code, key).isidentifier() or keyword.iskeyword(getattr(code, key)):
            raise BadInput(f"{key} in [code] must be a Python name, not {getattr(code, key)!r}")
    for names, choices in ((code.arguments, offered), (code.update_arguments, default.update_arguments)):
        for name in names:
            _one_of(name, choices, "an argument")
    essential = (() if is_class else tables) if plays else set(offered) - {"mistakes", "epsilon"}
    told = {*code.arguments, *code.update_arguments}
    if absent := sorted({*essential, *default.update_arguments[-1:]} - told):
        raise BadInput(f"the arguments must include {absent[0]}")
    if plays:
        results = ("predictions", "mistakes") if voting else ("distributions", "total", "regret", "average-regret")
        _one_of(code.returns, results[:1] if is_class else results, "returns")
        if not rules.epsilon and not {"epsilon", "beta"} & told:
            raise BadInput("the arguments have no epsilon or beta, so set epsilon in [rules]")
    for library in code.libraries:
        if not re.fullmatch(r"\w[\w.\[\]<>=!~, -]*", library):
            raise BadInput(f"{library!r} in libraries is not a package's name")
    return code


def _points(given: Mapping[str, Any], parts: Mapping[str, Fraction]) -> Mapping[str, Fraction]:
    _known(given, tuple(parts), "[points]")
    points = {part: exact(given[part], part) for part in parts if part in given} or parts
    if min(points.values()) < 0 or not 0 < sum(points.values()) <= 10**6:
        raise BadInput("points cannot be negative, and their total must be above 0 and at most a million")
    return {part: worth for part, worth in points.items() if worth}


def _section(default: Section, given: Mapping[str, Any], keys: Sequence[str], name: str) -> Section:
    _known(given, keys, f"[{name}] for this task")
    values = {
        key: _typed(str(value) if key == "tie" else value, getattr(default, key), key) for key, value in given.items()
    }
    for key, (least, most) in _RANGES.items():
        if key in values and not least <= values[key] <= most:
            raise BadInput(f"{key} must be between {least:g} and {most:g}, not {values[key]:g}")
    return replace(default, **values)


def _typed(value: Any, like: object, name: str) -> Any:
    if isinstance(like, float) and not isinstance(value, bool):
        number = exact(value, name)
        return float(number) if abs(number) < 10**100 else float("inf")
    if isinstance(like, tuple) and isinstance(value, list) and all(isinstance(item, str) for item in value):
        return tuple(value)
    if type(value) is not type(like):
        kinds = {str: "text in quotes", int: "a whole number", bool: "true or false", tuple: "a list of names"}
        raise BadInput(f"{name} must be {(kinds | {dict: 'a table'}).get(type(like), 'a number')}, not {value!r}")
    return value


def _one_of(value: Any, choices: Sequence[object], name: str) -> Any:
    if value not in choices:
        found = "it is missing" if value is None else f"not {value!r}"
        raise BadInput(f"{name} must be one of {', '.join(map(str, choices))}; {found}")
    return value


def _known(given: Mapping[str, Any], keys: Sequence[str], where: str) -> None:
    for key in given:
        if key not in keys:
            close = get_close_matches(key, keys, 1)
            hint = f"did you mean {close[0]}?" if close else f"its keys are {', '.join(keys)}"
            raise BadInput(f"{where} has no key {key!r}; {hint}")
