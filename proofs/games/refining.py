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
#: How many bits above the worst fault a number may be, before it is cut down: at first, and if HiGHS then fails.
_HEADROOMS = (30, 15, 7)
_FLOAT_BITS = 53


class _Tableau(NamedTuple):
    """The log2 size and the sign of each entry. The last column has the levels, and the last row the reduced costs."""

    sizes: Array
    signs: Array
    #: The variable of each row, and of each column.
    basic: list[int]
    others: list[int]
    #: The correct bits of the least accurate entry that is not taken for 0.
    accuracy: float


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
            if tableau.accuracy < _FLOAT_BITS:
                break
            if not (faults := (tableau.signs[:-1, -1] < 0).sum() + (tableau.signs[-1, :-1] < 0).sum()):
                yield basis
                break
            best, fewest, stale = (basis, faults, 0) if faults < fewest else (best, fewest, stale + 1)
            step = _step(tableau.sizes, tableau.signs)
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
    sizes, signs, bits = np.array(list(map(_measured, top.entries() + bottom.entries()))).T.reshape(3, height, width)
    basic = [*basis.columns, *(width - 1 + rows).tolist()]
    return _Tableau(sizes, signs, basic, [*(width - 1 + played_rows).tolist(), *columns.tolist()], bits.min())


def _measured(ball: arb) -> tuple[float, int, float]:
    if ball.is_zero() or (bits := ball.rel_accuracy_bits()) < 2:
        return -inf, 0, inf
    mantissa, exponent = map(int, ball.mid().man_exp())
    return log2(abs(mantissa)) + exponent, 1 if mantissa > 0 else -1, bits


def _step(sizes: Array, signs: Array) -> Basis:
    """The tableau's rows and columns that HiGHS exchanges, under the first scaling that lets it move."""
    for headroom in _HEADROOMS:
        scaled = _balanced(sizes, signs, cautious=headroom != _HEADROOMS[0])
        matrix = signs[:-1, :-1] * np.exp2(np.minimum(scaled[:-1, :-1], headroom))
        bounds, costs = (_magnified(scaled[side], signs[side], headroom) for side in (np.s_[:-1, -1], np.s_[-1, :-1]))
        if (step := program_basis(matrix, bounds, -costs)).columns:
            break
    return step


def _balanced(sizes: Array, signs: Array, cautious: bool) -> Array:
    """The sizes once each row's and column's largest entry is scaled to about 1."""
    sizes = sizes.copy()
    sides = (sizes, signs, -1), (sizes.T, signs.T, 1)
    # A row or column whose level or reduced cost dwarfs the faults will hardly matter, so it starts out small.
    for side, side_signs, _ in sides:
        if (faults := side[:-1, -1][side_signs[:-1, -1] < 0]).size:
            side[:-1] -= np.maximum(side[:-1, -1:] - faults.max(), 0)
    for side, _, _ in sides * 10:
        side[:-1] -= np.nan_to_num(side[:-1, :-1].max(axis=1, keepdims=True), neginf=0) / 2
    # HiGHS drops tiny entries, and they may be the only ones of the sign that can mend a fault.
    for side, side_signs, mending in sides if cautious else ():
        useful = (side_signs[:-1, :-1] == mending) & (side_signs[:-1, -1:] < 0)
        side[:-1] -= np.nan_to_num(np.where(useful, side[:-1, :-1], -inf).max(axis=1, keepdims=True), neginf=0)
    return sizes


def _magnified(sizes: Array, signs: Array, headroom: int) -> Array:
    """Levels or reduced costs as floats, with the worst fault at -1."""
    unit = sizes[signs < 0].max() if (signs < 0).any() else np.median(sizes[signs > 0]) if signs.any() else 0
    scaled: Array = signs * np.exp2(np.minimum(sizes - unit, headroom))
    return scaled
