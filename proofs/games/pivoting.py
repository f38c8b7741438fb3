"""The exact simplex method, from any starting basis. FLINT solves every linear system.

For a game with a positive value, maximise sum(y) subject to Ay <= 1 and y >= 0. The optimum is 1/value, y is the column
player's strategy up to scale, and the dual solution is the row player's.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import fmpz_mat, nmod_mat

from ...reference.tables import Array

#: Integers, Python's or FLINT's.
Vector: TypeAlias = list[Any]


class Basis(NamedTuple):
    """As many rows as columns: the only strategies that are played, each side making the other indifferent."""

    rows: tuple[int, ...] = ()
    columns: tuple[int, ...] = ()

    @property
    def transposed(self) -> "Basis":
        return Basis(self.columns, self.rows)

    def square(self, matrix: Array) -> fmpz_mat:
        return to_flint(matrix[np.ix_(self.rows, self.columns)])

    def is_regular(self, matrix: Array) -> bool:
        """A determinant that is not 0 modulo a prime is not 0."""
        return not self.rows or nmod_mat(self.square(matrix), 2**61 - 1).rank() == len(self.rows)

    def exchanged(self, entering: set[int], leaving: set[int], width: int) -> "Basis":
        """Variables are numbered: the `width` columns, then each row's slack. A row is played if its slack is out."""
        rows = {*self.rows, *(k - width for k in leaving if k >= width)} - {k - width for k in entering}
        columns = {*self.columns, *(k for k in entering if k < width)} - leaving
        return Basis(tuple(sorted(rows)), tuple(sorted(columns)))


def to_flint(matrix: Array) -> fmpz_mat:
    return fmpz_mat(matrix.shape[0], matrix.shape[1], matrix.ravel().tolist())


def basic_solution(square: fmpz_mat, basis: Basis, bounds: Vector, width: int) -> tuple[Vector, Any]:
    """The y that is 0 off the basis and meets its rows' bounds exactly, as numerators and their denominator."""
    right = fmpz_mat(len(basis.rows), 1, [bounds[row] for row in basis.rows])
    solution: Any = square.solve(right)
    numerators, denominator = solution.numer_denom()
    played = dict(zip(basis.columns, numerators.entries(), strict=True))
    return [played.get(column, 0) for column in range(width)], denominator


def optimal_basis(matrix: Array, start: Basis) -> Basis:
    """Optimise under bounds moved so that the start is feasible; then restore them, by the same method on the dual."""
    height, width = matrix.shape
    primal, dual = _Program(matrix), _Program(-matrix.T)
    levels = primal.levels(start.square(matrix), start, [1] * height)
    moved = [max(level, 0) for level in levels]
    bounds = [used + spare for used, spare in zip(primal.times(moved[:width]), moved[width:], strict=True)]
    if moved == levels:
        bounds = [1] * height
    halfway = primal.maximise([1] * width, bounds, start)
    return dual.maximise([-1] * height, [-1] * width, halfway.transposed).transposed


class _Program:
    """Maximise gains.y subject to matrix.y <= bounds and y >= 0."""

    def __init__(self, matrix: Array) -> None:
        self.matrix, self.whole = matrix, to_flint(matrix)
        self.height, self.width = matrix.shape

    def times(self, y: Vector) -> Vector:
        return list((self.whole * fmpz_mat(self.width, 1, y)).entries())

    def levels(self, square: fmpz_mat, basis: Basis, bounds: Vector) -> Vector:
        """Each variable's value in the basic solution, up to scale."""
        y, scale = basic_solution(square, basis, bounds, self.width)
        return y + [bound * scale - used for bound, used in zip(bounds, self.times(y), strict=True)]

    def profits(self, square: fmpz_mat, basis: Basis, gains: Vector) -> Vector:
        """What a unit of each variable would add to the objective, up to scale."""
        prices, scale = basic_solution(square.transpose(), basis.transposed, gains, self.height)
        costs = (fmpz_mat(1, self.height, prices) * self.whole).entries()
        return [gain * scale - cost for gain, cost in zip(gains, costs, strict=True)] + [-price for price in prices]

    def maximise(self, gains: Vector, bounds: Vector, basis: Basis) -> Basis:
        """From a feasible basis to an optimal one."""
        seen: set[Basis] = set()
        cycled = False
        while True:
            square = basis.square(self.matrix)
            profits = self.profits(square, basis, gains)
            if not (improving := [k for k, profit in enumerate(profits) if profit > 0]):
                return basis
            # The most profitable variable is the quicker rule; Bland's, the first, cannot cycle.
            cycled = cycled or basis in seen
            seen.add(basis)
            entering = improving[0] if cycled else max(improving, key=profits.__getitem__)
            if entering < self.width:
                column = self.matrix[:, entering].tolist()
            else:
                column = [int(row == entering - self.width) for row in range(self.height)]
            levels, falls = self.levels(square, basis, bounds), self.levels(square, basis, column)
            falling = [k for k, fall in enumerate(falls) if fall > 0]
            basis = basis.exchanged({entering}, {_first_to_empty(falling, levels, falls)}, self.width)


def _first_to_empty(falling: list[int], levels: Vector, falls: Vector) -> int:
    first = falling[0]
    for k in falling:
        if levels[k] * falls[first] < levels[first] * falls[k]:
            first = k
    return first
