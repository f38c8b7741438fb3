"""What a problem is made of. Its text is Markdown with $...$ and `...`, which LaTeX needs little help to set."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from .typed import Typed, all_count_as

#: A paragraph, or a table whose first row is its header.
Block: TypeAlias = str | list[list[str]]
#: What the student wrote for the problem's earlier questions, by letter, as far as it could be read.
Earlier: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class Mark:
    #: None if the TA has to decide.
    right: bool | None
    comment: str = ""


RIGHT = Mark(True, "right")
CARRIED = Mark(True, "follows from your earlier answer")
WRONG = Mark(False)


@dataclass(frozen=True)
class Question:
    prompt: str
    #: A right answer, as a student would type it.
    answer: str
    #: Raises BadInput, and then the TA decides.
    read: Callable[[str], Any]
    judge: Callable[[Any, Earlier], Mark]
    #: The earlier questions that a slip can be carried from.
    rests_on: str = ""


@dataclass(frozen=True)
class Problem:
    title: str
    statement: Sequence[Block]
    questions: Sequence[Question]
    working: Sequence[Block]


def compared(
    typed: Sequence[Typed], right: Iterable[Sequence[Fraction]], carried: Iterable[Sequence[Fraction]]
) -> Mark:
    if any(all_count_as(typed, values) for values in right):
        return RIGHT
    return CARRIED if any(all_count_as(typed, values) for values in carried) else WRONG


def positive(earlier: Earlier, letter: str) -> list[Fraction] | None:
    """An earlier list of weights, if it is one that could be worked from."""
    values = [typed.value for typed in earlier.get(letter, ())]
    return values if values and min(values) > 0 else None


def normalised(weights: Sequence[Fraction]) -> list[Fraction]:
    return [weight / sum(weights) for weight in weights]


def tex(value: Fraction | int) -> str:
    sign, size = "-" * (value < 0), abs(Fraction(value))
    return str(value) if size.denominator == 1 else rf"{sign}\tfrac{{{size.numerator}}}{{{size.denominator}}}"


def tex_row(values: Iterable[Fraction | int]) -> str:
    return f"$({', '.join(map(tex, values))})$"


def typed_row(values: Iterable[Fraction | int]) -> str:
    return ", ".join(map(str, values))
