"""Proof files: directives and steps."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...reference.errors import BadInput
from ...reference.files.text import read_text
from ..kernel.statements import Statement
from ..kernel.terms import Lambda, Symbol
from .scope import Reading, Scope, conditions
from .syntax import split_top_level

MOST_STEPS = 5000
EXPECTATIONS = ("proved", "refuted", "ambiguous", "undefined", "bounded", "unknown", "gap")
#: What a `from` may cite besides steps.
RULES = {"update": ("wm", "rwm", "hedge", "mwu"), "vote": ("wm",), "maxmin": ("game",), "minmax": ("game",)}
DIRECTIVES = ("title", "about", "update", "assume", "suppose", "real", "integer", "let", "log", "mixed", "define")

_CLAUSES = re.compile(r"(?:^|\s)(when|from|expect)(?=\s|$)")


class Place(NamedTuple):
    file: str
    line: int


@dataclass(frozen=True, eq=False)
class Citation:
    name: str
    #: None for one of the theory's rules.
    step: "Step | None"
    replacements: tuple[Reading[tuple[Symbol, Lambda]], ...] = ()


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    place: Place
    text: str
    scope: Scope
    statement: Reading[Statement]
    #: None if the step has no `from`.
    cites: tuple[Citation, ...] | None = None
    expect: str | None = None
    #: The comment just above it.
    remark: str = ""
    #: How many of the statement's last assumptions are its own `when`.
    own: int = 0


@dataclass(frozen=True)
class Skipped:
    file: str
    line: int
    formula: str
    reason: str


@dataclass
class Document:
    """A proof, built up one directive or step at a time."""

    file: str
    title: str = ""
    scope: Scope = field(default_factory=Scope)
    steps: dict[str, Step] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    #: The scope after each `assume` or `update`, so that a fault in it can be laid at its line.
    settings: list[tuple[Place, Scope]] = field(default_factory=list)

    def directive(self, text: str, place: Place, following: Sequence[str] = (), remark: str = "") -> None:
        word, rest = [*text.split(None, 1), ""][:2]
        scope, rest = self.scope, rest.strip()
        if word == "step":
            name, colon, body = rest.partition(":")
            if not colon or not re.fullmatch(r"[\w.'-]+", name.strip()):
                raise BadInput("write a step as `step NAME: CLAIM`, where the name has no spaces")
            self.add_step(name.strip(), body, place, remark)
        elif word not in DIRECTIVES:
            raise BadInput(f"{word[:40]!r} is not a directive; a line begins with step, {', '.join(DIRECTIVES)}")
        elif not rest:
            raise BadInput(f"`{word}` has nothing after it")
        elif word == "title":
            self.title = rest
        elif word in ("real", "integer"):
            self.scope = scope.declaring(rest, whole=word == "integer")
        elif word == "define":
            self.scope = scope.defining(rest, [line.split(None, 1)[1] for line in following])
        elif word in ("assume", "suppose", "update"):
            self.scope = scope.updating(rest) if word == "update" else scope.assuming(rest, supposing=word == "suppose")
            self.settings.append((place, self.scope))
        else:
            change = {"about": scope.speaking_about, "log": scope.with_log, "let": scope.letting, "mixed": scope.mixing}
            self.scope = change[word](rest)

    def add_step(self, name: str, body: str, place: Place, remark: str = "") -> None:
        if name in self.steps or name in RULES:
            where = f"line {self.steps[name].place.line}" if name in self.steps else "a rule"
            raise BadInput(f"the name {name} is taken by {where}")
        if len(self.steps) >= MOST_STEPS:
            raise BadInput(f"a proof has more than {MOST_STEPS:,} steps")
        claim, clauses = split_clauses(body)
        when = conditions(clauses["when"]) if "when" in clauses else []
        statement = self.scope.statement(claim, when)
        cites = self._citations(clauses["from"]) if "from" in clauses else None
        if (expect := clauses.get("expect")) not in (None, *EXPECTATIONS):
            raise BadInput(f"`expect` takes one of {', '.join(EXPECTATIONS)}, not {expect!r}")
        own = sum(len(self.scope.comparisons(text)("e")) for text in when)
        self.steps[name] = Step(name, place, claim, self.scope, statement, cites, expect, remark, own)

    def _citations(self, text: str) -> tuple[Citation, ...]:
        cited: list[tuple[str, list[str]]] = []
        for part in split_top_level(re.sub(r"\\(?:eqref|ref|[cC]ref)\{([^}]*)\}", r"\1", text)):
            name, *replacement = re.split(r"\s+with\s+", part, maxsplit=1)
            if "=" in name and cited and cited[-1][1]:
                cited[-1][1].append(part)
            else:
                cited.append((name, replacement))
        return tuple(
            Citation(name, self._cited(name), tuple(map(self.scope.replacement, replacements)))
            for name, replacements in cited
        )

    def _cited(self, name: str) -> Step | None:
        if name in self.steps:
            return self.steps[name]
        if self.scope.about in RULES.get(name, ()):
            return None
        if name in RULES:
            raise BadInput(f"`about {self.scope.about}` has no rule {name}")
        raise BadInput(f"`from` cites {name!r}, which is not an earlier step")


def split_clauses(body: str) -> tuple[str, dict[str, str]]:
    claim, *rest = _CLAUSES.split(body)
    words = rest[::2]
    if words != [word for word in ("when", "from", "expect") if word in words]:
        raise BadInput("after the claim come `when`, `from` and `expect`, in that order and once each")
    return claim.strip(), {word: text.strip() for word, text in zip(words, rest[1::2], strict=True)}


@contextmanager
def at(place: Place) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise error.at(*place) from None


def read_proof(path: Path) -> Document:
    document, lines, remark = Document(str(path)), list[tuple[int, str, str]](), ""
    for number, raw in enumerate(read_text(path).split("\n"), 1):
        text, _, comment = (raw, "", "") if raw.startswith("title") else raw.partition("#")
        begins = text.split()[:1] == ["step"] or text.split()[:1] in ([word] for word in DIRECTIVES[:5])
        if not text.strip():
            remark = f"{remark} {comment.strip()}".strip() if comment else ""
        elif text[0].isspace() and lines and not (begins and len(text.split()) > 1):
            lines[-1] = (lines[-1][0], f"{lines[-1][1]} {text.strip()}", lines[-1][2])
        else:
            lines.append((number, text.strip(), remark))
            remark = ""
    for position, (number, text, remark) in enumerate(lines):
        following = []
        while text.startswith("define ") and (position := position + 1) < len(lines):
            if not lines[position][1].startswith("define "):
                break
            following.append(lines[position][1])
        with at(Place(document.file, number)):
            document.directive(text, Place(document.file, number), following, remark)
    if not document.steps:
        raise BadInput("the file has no steps; write one as `step NAME: CLAIM`", document.file)
    return document
