"""A matrix game. The row player receives the entry, and maximises; the column player pays it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul
from typing import TypeAlias

from ..errors import BadInput
from ..numbers import exact_row

Strategy: TypeAlias = tuple[Fraction, ...]


@dataclass(frozen=True)
class Game:
    """For any strategies x and y, secured_by(x) <= V_R <= V_C <= conceded_by(y).

    >>> pennies = Game.of([[1, -1], [-1, 1]])
    >>> pennies.secured_by([Fraction(1, 3), Fraction(2, 3)])
    Fraction(-1, 3)
    """

    payoffs: tuple[tuple[Fraction, ...], ...]

    @classmethod
    def of(cls, matrix: Iterable[Iterable[object]]) -> "Game":
        payoffs = tuple(exact_row(row, f"row {number}") for number, row in enumerate(matrix, 1))
        if not payoffs or not payoffs[0]:
            raise BadInput("a game needs at least one row and one column")
        for number, row in enumerate(payoffs, 1):
            if len(row) != len(payoffs[0]):
                raise BadInput(f"row {number} has {len(row)} entries, but row 1 has {len(payoffs[0])}")
        return cls(payoffs)

    @property
    def rows(self) -> int:
        return len(self.payoffs)

    @property
    def columns(self) -> int:
        return len(self.payoffs[0])

    def row_payoffs(self, column: Sequence[Fraction]) -> tuple[Fraction, ...]:
        """What each row earns against the column player's strategy."""
        return tuple(_dot(entries, column) for entries in self.payoffs)

    def column_payoffs(self, row: Sequence[Fraction]) -> tuple[Fraction, ...]:
        """What each column pays against the row player's strategy."""
        return tuple(_dot(entries, row) for entries in zip(*self.payoffs, strict=True))

    def payoff(self, row: Sequence[Fraction], column: Sequence[Fraction]) -> Fraction:
        return _dot(row, self.row_payoffs(column))

    def secured_by(self, row: Sequence[Fraction]) -> Fraction:
        return min(self.column_payoffs(row))

    def conceded_by(self, column: Sequence[Fraction]) -> Fraction:
        return max(self.row_payoffs(column))

    def best_column(self, row: Sequence[Fraction]) -> int:
        """The first best response to the row player's strategy."""
        payments = self.column_payoffs(row)
        return payments.index(min(payments))

    def rescaled(self, least: int, greatest: int) -> "Game":
        """The image under the increasing affine map onto [least, greatest], which changes no best response."""
        low, high = min(map(min, self.payoffs)), max(map(max, self.payoffs))
        stretch = (greatest - least) / (high - low) if high > low else Fraction(1)
        return Game(tuple(tuple(least + (entry - low) * stretch for entry in row) for row in self.payoffs))


def _dot(left: Sequence[Fraction], right: Sequence[Fraction]) -> Fraction:
    if len(left) != len(right):
        raise BadInput(f"a strategy does not fit the game: {len(right)} entries against {len(left)}")
    return sum(map(mul, left, right), Fraction(0))
