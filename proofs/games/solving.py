"""The exact value and optimal strategies of a zero-sum game, checked by the kernel."""

from dataclasses import dataclass, field
from fractions import Fraction
from operator import mul
from typing import Any

from ...reference.files.output import PYTHON_ONLY
from ...reference.tables import Table
from ..kernel.errors import Invalid
from ..kernel.games import check_game
from .guessing import float_basis
from .pivoting import Basis, equalisers, optimal_basis


@dataclass(frozen=True)
class Solution:
    value: Fraction
    row: tuple[Fraction, ...]
    column: tuple[Fraction, ...]
    certificate: dict[str, Any] = field(metadata=PYTHON_ONLY, repr=False, compare=False)


def solve(matrix: object) -> Solution:
    """The value of a game, and an optimal strategy for each player. The row player maximises."""
    game = Table.of(matrix)
    entries = game.numerators.astype(object)
    positive = entries - entries.min() + max(entries.max() - entries.min(), 1)

    def certified(basis: Basis) -> Solution:
        row, column = equalisers(positive, basis)
        payoffs = entries.tolist()
        value = Fraction(sum(map(mul, payoffs[basis.rows[0]], column)), sum(column) * game.denominator)
        certificate = {"format": "regretproof", "version": 1, "kind": "game", "matrix": payoffs}
        bound = list(value.as_integer_ratio())
        certificate |= {"denominator": game.denominator, "row": row, "column": column, "lower": bound, "upper": bound}
        check_game(certificate)
        x, y = (tuple(Fraction(weight, total) for weight in side) for side in (row, column) for total in [sum(side)])
        return Solution(value, x, y, certificate)

    try:
        return certified(float_basis(positive))
    except (Invalid, ZeroDivisionError, IndexError):
        return certified(optimal_basis(positive))
