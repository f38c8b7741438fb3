"""The exact expected total of RWM or MWU.

The factor is 1 + slope*x, so a round multiplies the total weight by 1 + slope*(its expected x). Only the ratios of
consecutive total weights are needed, and those survive any rescaling of the weights.
"""

from fractions import Fraction
from math import gcd

import numpy as np
from flint import fmpq, fmpz

from ..numbers import from_flint
from ..tables import Table
from .entries import Entries, Progress

#: Rounds between removals of the weights' common factor.
_BLOCK = 32


def total_bits(rounds: int, epsilon: Fraction, denominator: int) -> int:
    """A bound on the length of the total's denominator: the t-th total weight has t factors."""
    return rounds * rounds * (epsilon.denominator * denominator).bit_length() // 2


def exact_total(table: Table, slope: Fraction, progress: Progress | None = None) -> Fraction:
    scale = slope.denominator * table.denominator
    weights, ratios = np.ones(table.shape[1], object), list[fmpq]()
    for _, block in Entries(table).blocks(progress, _BLOCK):
        products = block.astype(object) * slope.numerator + scale
        products[0] *= weights
        np.multiply.accumulate(products, out=products)
        totals = list(map(fmpz, [weights.sum(), *products.sum(axis=1)]))
        ratios += map(fmpq, totals[1:], totals)
        weights = products[-1] // gcd(*products[-1])
    # Adding in a balanced tree keeps the operands of equal length, where fast multiplication pays.
    while len(ratios) > 1:
        ratios = [sum(ratios[start : start + 2], fmpq()) for start in range(0, len(ratios), 2)]
    return from_flint((ratios[0] / scale - table.shape[0]) / fmpq(slope.numerator, slope.denominator))
