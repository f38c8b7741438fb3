"""Improving a basis that floats cannot tell from an optimal one.

The program is rewritten in terms of the basis at high precision, and rescaled so that what is still wrong has size 1.
HiGHS then makes many pivots at once, and each such round settles several more digits.
"""

from collections.abc import Iterator
from math import inf, log2
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat, ctx

from ...reference.tables import Array
from .guessing import program_basis
from .pivoting import Basis, to_flint

_PRECISIONS = (384, 1280, 4096, 16384)
#: How many rounds may pass without a basis that has fewer faults than any before it.
_PATIENCE = 8
#: How many bits above the worst fault a bound or a gain may be, before it is cut down.
_HEADROOM = 30


class _Tableau(NamedTuple):
    """The log2 size and the sign of each entry. The last column has the levels, and the last row the reduced costs."""

    sizes: Array
    signs: Array
    #: The variable of each row, and of each column.
    basic: list[int]
    others: list[int]


def refinements(matrix: Array, basis: Basis) -> Iterator[Basis]:
    """A basis that looks optimal at each precision in turn; or, once progress stops, the one with fewest faults."""
    height, width = matrix.shape
    bordered = np.block([[matrix, np.ones((height, 1), int)], [np.full((1, width), -1), 0]])
    for precision in _PRECISIONS:
        best, fewest, stale = basis, inf, 0
        while stale < _PATIENCE:
            try:
                with ctx.workprec(precision):
                    tableau = _tableau(bordered, basis)
            except ZeroDivisionError:
                basis = basis if basis.is_regular(matrix) else best if fewest < inf else Basis()
                break
            if not (faults := (tableau.signs[:-1, -1] < 0).sum() + (tableau.signs[-1, :-1] < 0).sum()):
                yield basis
                break
            best, fewest, stale = (basis, faults, 0) if faults < fewest else (best, fewest, stale + 1)
            step = program_basis(*_balanced(tableau.sizes, tableau.signs))
            entering, leaving = {tableau.others[k] for k in step.columns}, {tableau.basic[k] for k in step.rows}
            basis = basis.exchanged(entering, leaving, width)
            if not entering:
                stale = _PATIENCE
        else:
            yield best
            return


def _tableau(bordered: Array, basis: Basis) -> _Tableau:
    (height, width), size = bordered.shape, len(basis.rows)
    rows, columns = np.delete(np.arange(height), basis.rows), np.delete(np.arange(width), basis.columns)
    played_rows, played_columns = np.array(basis.rows, int), np.array(basis.columns, int)
    right = np.hstack([np.eye(size, dtype=int), bordered[np.ix_(played_rows, columns)]])
    below = np.hstack([np.zeros((height - size, size), int), bordered[np.ix_(rows, columns)]])
    top = arb_mat(basis.square(bordered)).solve(arb_mat(to_flint(right)))
    bottom = arb_mat(to_flint(below)) - arb_mat(to_flint(bordered[np.ix_(rows, played_columns)])) * top
    sizes, signs = np.array(list(map(_measured, top.entries() + bottom.entries()))).T.reshape(2, height, width)
    basic = [*basis.columns, *(width - 1 + rows).tolist()]
    return _Tableau(sizes, signs, basic, [*(width - 1 + played_rows).tolist(), *columns.tolist()])


def _measured(ball: arb) -> tuple[float, int]:
    if ball.is_zero() or ball.rel_accuracy_bits() < 10:
        return -inf, 0
    mantissa, exponent = map(int, ball.mid().man_exp())
    return log2(abs(mantissa)) + exponent, 1 if mantissa > 0 else -1


def _balanced(sizes: Array, signs: Array) -> tuple[Array, Array, Array]:
    """The matrix, bounds and gains in floats, with each row's and column's largest entry near 1."""
    sizes = sizes.copy()
    # A row whose level dwarfs the faults will not bind, nor will a column whose reduced cost does enter: shrink them.
    for side, side_signs in ((sizes, signs), (sizes.T, signs.T)):
        if (faults := side[:-1, -1][side_signs[:-1, -1] < 0]).size:
            side[:-1] -= np.maximum(side[:-1, -1:] - faults.max(), 0)
    for _ in range(10):
        sizes[:-1] -= np.nan_to_num(sizes[:-1, :-1].max(axis=1, keepdims=True), neginf=0) / 2
        sizes[:, :-1] -= np.nan_to_num(sizes[:-1, :-1].max(axis=0), neginf=0) / 2

    def magnified(size: Array, sign: Array) -> Array:
        unit = size[sign < 0].max() if (sign < 0).any() else np.median(size[sign > 0]) if sign.any() else 0
        scaled: Array = sign * np.exp2(np.minimum(size - unit, _HEADROOM))
        return scaled

    matrix = signs[:-1, :-1] * np.exp2(np.minimum(sizes[:-1, :-1], _HEADROOM))
    return matrix, magnified(sizes[:-1, -1], signs[:-1, -1]), -magnified(sizes[-1, :-1], signs[-1, :-1])
