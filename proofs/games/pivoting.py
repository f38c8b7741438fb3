"""The exact simplex method, from any starting basis. FLINT solves every linear system.

For a game with positive entries, maximise sum(y) subject to Ay <= 1 and y >= 0. The optimum is 1/value, y is the
column player's strategy up to scale, and the dual solution x is the row player's.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpz_mat

from ...reference.tables import Array


@dataclass(frozen=True)
class Basis:
    """As many rows as columns: the only strategies that may be played, each making the other side indifferent."""

    rows: tuple[int, ...] = ()
    columns: tuple[int, ...] = ()

    @property
    def transposed(self) -> "Basis":
        return Basis(self.columns, self.rows)


def equalisers(matrix: Array, basis: Basis) -> tuple[list[int], list[int]]:
    """Weights on the basis, for each player, that make the other indifferent within it. Some may be negative."""
    square, ones = fmpz_mat(matrix[np.ix_(basis.rows, basis.columns)].tolist()), [1] * len(basis.rows)
    row, column = np.zeros(matrix.shape[0], dtype=object), np.zeros(matrix.shape[1], dtype=object)
    row[list(basis.rows)], column[list(basis.columns)] = _solve(square.transpose(), ones)[0], _solve(square, ones)[0]
    return row.tolist(), column.tolist()


def _solve(square: fmpz_mat, right: list[int]) -> tuple[list[int], int]:
    numerators, denominator = square.solve(fmpz_mat(len(right), 1, right)).numer_denom()
    return [int(entry) for entry in numerators.entries()], int(denominator)


def optimal_basis(matrix: Array) -> Basis:
    matrix = matrix.astype(object)
    return _simplex(matrix, np.ones(matrix.shape[0], dtype=object), np.ones(matrix.shape[1], dtype=object), Basis())


def _simplex(matrix: Array, bounds: Array, gains: Array, basis: Basis) -> Basis:
    """From a feasible basis to one that maximises gains.y subject to matrix.y <= bounds and y >= 0."""
    height, width = matrix.shape
    rows, columns, stalled = list(basis.rows), list(basis.columns), False

    def solved(square: fmpz_mat, right: Array) -> tuple[Array, int]:
        numerators, denominator = _solve(square, right.tolist())
        return np.array(numerators, dtype=object), denominator

    while True:
        square = fmpz_mat(len(rows), len(rows), matrix[np.ix_(rows, columns)].ravel().tolist())
        # Variables are numbered: the columns, then each row's slack.
        prices, scale = solved(square.transpose(), gains[columns])
        profit = np.zeros(width + height, dtype=object)
        profit[:width], profit[[width + row for row in rows]] = gains * scale - prices @ matrix[rows], -prices
        if not (profit > 0).any():
            return Basis(tuple(rows), tuple(columns))
        # Bland's rule, the first that profits, cannot cycle; the most profitable is faster.
        entering = int(np.argmax(profit > 0 if stalled else profit))

        def basic(right: Array, square: fmpz_mat = square) -> Array:
            inside, scale = solved(square, right[rows])
            values = np.zeros(width + height, dtype=object)
            values[columns], values[width:] = inside, right * scale - matrix[:, columns] @ inside
            return values

        level = basic(bounds)
        fall = basic(
            matrix[:, entering] if entering < width else (np.arange(height) == entering - width) * 1 + 0 * bounds
        )
        leaving = int(min(np.flatnonzero(fall > 0), key=lambda variable: Fraction(level[variable], fall[variable])))
        stalled = level[leaving] == 0
        columns.append(entering) if entering < width else rows.remove(entering - width)
        columns.remove(leaving) if leaving < width else rows.append(leaving - width)
