"""Two strategies, and the bounds on the value that the kernel accepts from them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq

from ...reference.numbers import from_flint
from ...reference.tables import Table
from ..kernel.games import check_game

#: From this many bits, FLINT reduces a fraction sooner than Python does.
_LONG = 2000


def game_certificate(
    game: Table, row: list[int], column: list[int], lower: Fraction, upper: Fraction
) -> dict[str, Any]:
    """The certificate that lower <= V_R <= V_C <= upper. The kernel raises Invalid if the weights do not show it."""
    certificate = {
        "format": "regretproof",
        "version": 1,
        "kind": "game",
        "lower": list(lower.as_integer_ratio()),
        "upper": list(upper.as_integer_ratio()),
        "row": row,
        "column": column,
        "denominator": game.denominator,
        "matrix": game.numerators.tolist(),
    }
    check_game(certificate)
    return certificate


def probabilities(weights: Sequence[int]) -> tuple[Fraction, ...]:
    total, never = sum(weights), Fraction(0)
    if total.bit_length() < _LONG:
        return tuple(Fraction(weight, total) if weight else never for weight in weights)
    return tuple(from_flint(fmpq(weight, total)) if weight else never for weight in weights)
