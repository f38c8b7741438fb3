"""Inside a student's process: load their code, call it, and send back plain numbers."""

import ast
import decimal  # noqa: F401  (This and the like are imported once, before the processes fork.)
import fractions  # noqa: F401
import importlib.abc
import io
import linecache
import os
import pickle
import random
import re
import signal
import site
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec
from itertools import islice, takewhile
from types import FrameType, ModuleType
from typing import Any

import numpy as np
import numpy.random
from numpy.typing import NDArray

from .loading import Statement, needed, statements
from .messages import LARGEST_REPLY, read_request, reply

KEPT_OUTPUT = 2000
DEEPEST_RECURSION = 10_000
#: A stray random.py among a student's files must not break the libraries.
_TAKEN = sys.stdlib_module_names | {"numpy"}
_MOST_NUMBERS = LARGEST_REPLY // 16


class Overtime(BaseException):
    """A top-level statement has used up its time."""


class Unreadable(Exception):
    """The function returned something that is not numbers."""


class Printed(io.RawIOBase):
    """Keeps the start of what is printed, and drops the rest."""

    start = b""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.start += bytes(data[: KEPT_OUTPUT - len(self.start)])
        return len(data)

    def fileno(self) -> int:
        return 1


class Student(importlib.abc.Loader):
    def __init__(self, channel: int) -> None:
        self.requests, self.replies = open(channel, "rb"), open(os.dup(channel), "wb")  # noqa: SIM115
        self.printed = Printed()
        self.stream = io.TextIOWrapper(io.BufferedWriter(self.printed), "utf-8", "replace")
        self.labels: set[str] = set()
        self.executed: list[Statement] = []
        self.skipped: list[dict[str, str]] = []

    def serve(self) -> None:
        sys.stdout = sys.stderr = self.stream
        sys.argv = ["submission"]
        sys.setrecursionlimit(DEEPEST_RECURSION)
        sys.set_int_max_str_digits(0)
        site.setquit()
        warnings.simplefilter("ignore")
        time.sleep = lambda _: None
        job = read_request(self.requests)
        self.shape, self.seconds = job["shape"], job["seconds"]
        if not self._load(job["cells"], job["helpers"]):
            return
        while True:
            for call in read_request(self.requests):
                self._call(*pickle.loads(call))

    def _send(self, header: Mapping[str, object], arrays: Iterable[NDArray[np.float64]] = ()) -> None:
        self.replies.write(reply(header, [array.tobytes() for array in arrays]))
        self.replies.flush()

    def _load(self, cells: list[tuple[str, str]], helpers: dict[str, str]) -> bool:
        self.labels = {*(label for label, _ in cells), *helpers}
        name, module = self.shape["name"], ModuleType("submission")
        self.helpers, self.texts = helpers, [name, *(text for _, text in cells), *helpers.values()]
        sys.modules["submission"], module.__file__ = module, os.path.abspath("submission.py")
        sys.meta_path.insert(0, self)
        _seed(0)
        broken = self._execute(cells, module, {name})
        self.entry: Any = module.__dict__.get(name)
        header: dict[str, object] = {"skipped": self.skipped[:10]}
        if not callable(self.entry):
            others = re.findall(r"^(?:def|class) +(\w+)", "\n".join(text for _, text in cells), re.MULTILINE)
            found = f"; it defines {', '.join(others[:8])}" if others else ""
            header["fault"] = broken or {"kind": "missing", "message": f"the file does not define {name}{found}"}
        self._send(header)
        return "fault" not in header

    def _execute(self, cells: list[tuple[str, str]], module: ModuleType, entries: set[str]) -> dict[str, str] | None:
        """Run what the entries need, passing over what fails. Returns the first failure that may cost an entry."""
        program, broken = [], []
        for label, text in cells:
            try:
                program += statements(label, text)
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                self.skipped.append(self._fault(error))
                broken += self.skipped[-1:] * (len(cells) == 1 or any(name in text for name in entries))
        for statement in needed(program, entries):
            self.executed.append(statement)
            try:
                with _limited(self.seconds, _interrupt):
                    exec(statement.code, module.__dict__)
            except BaseException as error:
                self.skipped.append(self._fault(error))
                broken += self.skipped[-1:] * bool(statement.binds & entries)
        return broken[0] if broken else None

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        """The student's other files are importable, and are spared their demonstrations likewise."""
        path = name.replace(".", "/")
        is_package = any(helper.startswith(f"{path}/") for helper in self.helpers)
        if not (is_package or f"{path}.py" in self.helpers) or name.partition(".")[0] in _TAKEN:
            return None
        return ModuleSpec(name, self, is_package=is_package)

    def exec_module(self, module: ModuleType) -> None:
        path = module.__name__.replace(".", "/")
        cells = [
            (label, self.helpers[label]) for label in (f"{path}.py", f"{path}/__init__.py") if label in self.helpers
        ]
        elsewhere = " ".join(text for text in self.texts if not cells or text is not cells[0][1])
        self._execute(cells, module, set(re.findall(r"\w+", elsewhere)))

    def _call(self, values: dict[str, Any], seed: int, seconds: float) -> None:
        def out_of_time(frame: FrameType | None) -> None:
            message = f"still running after {seconds:g} s of processor time"
            place = self._loop(list(traceback.walk_stack(frame))[::-1])
            self._send({"fault": {"kind": "timeout", "message": message, **place}})
            os._exit(0)

        _seed(seed)
        self._take_printed()
        _discard_plots()
        try:
            with _limited(seconds, out_of_time):
                arrays = self._numbers(self._result(values))
            self._send({"shapes": [array.shape for array in arrays]}, arrays)
        except BaseException as error:
            traceback.clear_frames(error.__traceback__)
            self._send({"fault": self._fault(error) | {"printed": self._take_printed()}})

    def _take_printed(self) -> str:
        with suppress(ValueError):  # The student may have closed it.
            self.stream.flush()
        text, self.printed.start = self.printed.start.decode(errors="replace"), b""
        return text

    def _result(self, values: dict[str, Any]) -> Any:
        shape = self.shape
        if shape["arrays"]:
            values = {name: np.array(value) if isinstance(value, list) else value for name, value in values.items()}
        made = self.entry(*[values[name] for name in shape["arguments"]])
        if not shape["decide"]:
            return made
        decisions = []
        for turn in range(values["T"]):
            now: dict[str, Any] = {
                name: values[name][turn] for name in ("advice", "costs", "payoffs") if name in values
            }
            seen = [now["advice"].copy()] if "advice" in now else []
            # Copied at once: the method may return a list that the update goes on to change.
            decisions.append(_array(getattr(made, shape["decide"])(*seen)))
            now |= {"outcome": values["outcomes"][turn]} if seen else {}
            getattr(made, shape["update"])(*[now[name] for name in shape["update_arguments"]])
        return decisions

    def _numbers(self, result: Any) -> list[NDArray[np.float64]]:
        if not self.shape["pair"]:
            return [_array(result)]
        if not isinstance(result, tuple | list | np.ndarray) or len(result) != 2:
            raise Unreadable(f"returned {_brief(result)}, not a pair")
        return [_array(half) for half in result]

    def _fault(self, error: BaseException) -> dict[str, str]:
        name = type(error).__name__
        try:
            text = str(error)[:300]
        except Exception:
            text = ""
        fault = {"kind": "error", "error": name, "message": f"{name}: {text}" if text else name}
        fault |= self._place(traceback.walk_tb(error.__traceback__))
        if isinstance(error, SyntaxError):
            fault |= {"kind": "syntax", "message": f"{name}: {error.msg}"}
            fault |= _line(error.filename or "", error.lineno or 1)
        elif isinstance(error, Unreadable):
            fault |= {"kind": "unreadable", "message": text}
        elif isinstance(error, MemoryError):
            fault |= {"kind": "memory", "message": "it used more memory than is allowed"}
        elif isinstance(error, Overtime):
            fault |= {"kind": "timeout", "message": "it took too long"}
        elif isinstance(error, ModuleNotFoundError):
            fault |= {"library": (error.name or "").partition(".")[0]}
        return fault

    def _place(self, frames: Iterable[tuple[FrameType, int]]) -> dict[str, str]:
        """The innermost line that the student wrote."""
        own = [(frame.f_code.co_filename, line) for frame, line in frames if frame.f_code.co_filename in self.labels]
        return _line(*own[-1]) if own else {}

    def _loop(self, frames: Sequence[tuple[FrameType, int]]) -> dict[str, str]:
        """The outermost loop that is running, a `while` if there is one. The exact line would vary from run to run."""
        for kind in (ast.While, ast.For):
            for frame, line in frames:
                for statement in self.executed:
                    nodes = ast.walk(statement.node) if statement.code.co_filename == frame.f_code.co_filename else ()
                    for node in nodes:
                        if isinstance(node, kind) and node.lineno <= (line or 0) <= (node.end_lineno or 0):
                            return _line(frame.f_code.co_filename, node.lineno)
        return self._place(frames)


def _line(label: str, number: int | None) -> dict[str, str]:
    source = linecache.getline(label, number or 0).strip()[:200]
    return {"place": f"{label}, line {number}", "source": source}


def _seed(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


def _discard_plots() -> None:
    """Nobody sees a figure, so none is laid out or drawn."""
    if plots := sys.modules.get("matplotlib.pyplot"):
        with suppress(Exception):
            plots.close("all")
            plots.Figure.savefig = plots.Figure.tight_layout = plots.Figure.draw = lambda *_, **__: None


def _interrupt(_: FrameType | None) -> None:
    raise Overtime


@contextmanager
def _limited(seconds: float, expire: Callable[[FrameType | None], None]) -> Iterator[None]:
    """The clock starts again while libraries are being imported, which is not the student's doing."""
    modules = len(sys.modules)

    def ring(_: int, frame: FrameType | None) -> None:
        nonlocal modules
        inside = takewhile(lambda place: place[0].f_globals is not globals(), traceback.walk_stack(frame))
        importing = any(each.f_code.co_filename == "<frozen importlib._bootstrap>" for each, _ in inside)
        if not importing and modules == len(sys.modules):
            expire(frame)
        modules = len(sys.modules)

    outer = signal.signal(signal.SIGPROF, ring), signal.setitimer(signal.ITIMER_PROF, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, *outer[1])
        signal.signal(signal.SIGPROF, outer[0])


def _array(result: Any) -> NDArray[np.float64]:
    """Numbers of any type, in containers of any type."""
    array = None
    if isinstance(result, list | tuple | np.ndarray):
        with suppress(ValueError, TypeError):
            array = np.array(result)
    if array is None or array.dtype.kind not in "biuf":
        plain = _plain(result)
        try:
            array = np.array(plain)
        except ValueError:
            raise Unreadable(f"returned {_brief(plain)}, whose parts differ in length") from None
    if array.size > _MOST_NUMBERS:
        raise Unreadable(f"returned more than {_MOST_NUMBERS:,} numbers")
    return array.astype(np.float64)


def _plain(value: Any) -> Any:
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping) and set(value) == set(range(len(value))):
        value = [value[index] for index in range(len(value))]
    if not isinstance(value, str | bytes | Mapping | set):
        if isinstance(value, Iterable):
            # Each item is read as it comes: a generator may yield the same list again, changed.
            return [_plain(item) for item in islice(value, _MOST_NUMBERS + 1)]
        with suppress(TypeError, ValueError, OverflowError):
            return float(value)
    raise Unreadable(f"returned {_brief(value)} where numbers were expected")


def _brief(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."
