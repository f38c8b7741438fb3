"""What marking needs to know of a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ..assignment import Assignment
from ..sandbox.host import Output, call

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Input = TypeVar("Input", bound=Hashable)
Item = TypeVar("Item")


@dataclass(frozen=True)
class Mismatch:
    message: str
    expected: Any = None
    actual: Any = None
    #: The first wrong round, from 1.
    round: int | None = None


@dataclass(frozen=True)
class Bug(Generic[Input]):
    """A known mistake. `imitate` gives its output, where that is determined."""

    name: str
    explains: Callable[[Input, Output], bool]
    imitate: Callable[[Input], Output] | None = None


@dataclass(frozen=True)
class Case(Generic[Input]):
    part: str
    given: Input
    #: Seeds the student's random numbers.
    seed: int
    seconds: float
    call: bytes


class Task(ABC, Generic[Input]):
    #: Whether the function returns two things.
    pair = False

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.rules, self.code = assignment, assignment.rules, assignment.code

    @cached_property
    def cases(self) -> list[Case[Input]]:
        """Part by part, the smallest inputs first."""
        found = []
        for part in self.assignment.points:
            chance = Random(f"{self.assignment.seed} {part}")
            for given in sorted(dict.fromkeys(self.inputs(part, chance)), key=self.size):
                found.append(self.case(part, given, chance.getrandbits(32)))
        return found

    def case(self, part: str, given: Input, seed: int) -> Case[Input]:
        seconds = self.assignment.limits.seconds * self.allowance(given)
        return Case(part, given, seed, seconds, call(self.values(given), seed, seconds))

    def prepare(self) -> None:
        """Work out whatever every submission shares."""
        _ = self.cases

    @abstractmethod
    def inputs(self, part: str, chance: Random) -> Iterable[Input]: ...

    @abstractmethod
    def values(self, given: Input) -> dict[str, Any]:
        """Everything that the function may take, by name."""

    @abstractmethod
    def allowance(self, given: Input) -> int:
        """How many times the basic time limit this input gets."""

    @abstractmethod
    def work(self, given: Input) -> int:
        """Roughly what a try on this input costs, where the smallest cost 0."""

    @abstractmethod
    def check(self, given: Input, output: Output) -> Mismatch | None: ...

    def screen(self, given: Input, output: Output) -> Mismatch | None:
        """A quick guess at `check`, for the search for simpler inputs. What it finds is checked."""
        return self.check(given, output)

    @abstractmethod
    def size(self, given: Input) -> tuple[int, ...]:
        """A smaller input is simpler to read."""

    @abstractmethod
    def no_larger(self, given: Input) -> "SearchStrategy[Input]": ...

    def smaller(self, given: Input) -> Iterator[Input]:
        """Inputs one step simpler, the boldest steps first."""
        return iter(())

    def up_to(self, given: Input, rounds: int | None) -> Input:
        """The input without what comes after a wrong round."""
        return given

    @property
    def bugs(self) -> Sequence[Bug[Input]]:
        return ()


def deletions(items: Sequence[Item], least: int = 1) -> Iterator[list[Item]]:
    """The sequence without each half, then without each quarter, and so on down to single items."""
    width = len(items) // 2
    while width:
        for start in range(0, len(items), width):
            if len(rest := [*items[:start], *items[start + width :]]) >= least:
                yield rest
        width //= 2


def shown(numbers: Any) -> Any:
    """An array as JSON can hold it, to twelve digits."""
    plain = numbers.tolist() if hasattr(numbers, "tolist") else numbers
    if isinstance(plain, list):
        return [shown(item) for item in plain]
    if abs(plain) < 1e15 and plain == int(plain):
        return int(plain)
    return float(f"{plain:.12g}") if abs(plain) < float("inf") else str(plain)


def shape_text(shape: Sequence[int]) -> str:
    if len(shape) > 2:
        return f"lists nested {len(shape)} deep"
    if len(shape) == 2:
        return f"{counted(shape[0], 'list')} of {counted(shape[1], 'number')}"
    return f"a list of {counted(shape[0], 'number')}" if shape else "one number"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + "s" * (count != 1)
