"""Weighted Majority's exact predictions: by floats where their error bound allows, and exactly elsewhere."""

from fractions import Fraction
from math import ceil

import numpy as np

from ..tables import Array
from .entries import ROUNDING

#: A weight below this fraction of the heaviest is counted as 0, and covered by the error bound.
_NEGLIGIBLE = 2.0**-200
_WIDE = 128


class Voters:
    """An expert's weight is beta to the power of its mistakes, so the mistakes are all that is kept."""

    def __init__(self, experts: int, rounds: int, epsilon: Fraction) -> None:
        self.beta, self.mistakes = 1 - epsilon, np.zeros(experts, np.int32 if rounds < 2**31 else np.int64)
        #: beta to this power is below 1/e.
        self.half_life = ceil(1 / epsilon)
        self.powers = np.full(min(rounds, 200 * self.half_life) + 1, float(self.beta))
        self.powers[0] = 1
        np.multiply.accumulate(self.powers, out=self.powers)
        self.powers[self.powers < _NEGLIGIBLE] = 0
        # A power carries two roundings for each factor, and a sum one for each term. The heaviest weight is 1.
        self.tolerance = float(2 * (2 * len(self.powers) + experts + 4) * ROUNDING)

    def play(self, advice: Array, outcomes: Array) -> tuple[Array, Array]:
        """Play a block of booleans. For each round: the prediction, and each expert's mistakes before it."""
        mistakes = np.empty((len(advice) + 1, advice.shape[1]), self.mistakes.dtype)
        mistakes[0], mistakes[1:] = self.mistakes, advice != outcomes[:, None]
        if advice.shape[1] < _WIDE:
            np.add.accumulate(mistakes, out=mistakes)
        else:
            rows = list(mistakes)
            for before, after in zip(rows, rows[1:], strict=False):
                after += before
        self.mistakes, mistakes = mistakes[-1], mistakes[:-1]
        lags = mistakes - mistakes.min(axis=1, keepdims=True)
        weights = self.powers.take(lags, mode="clip")
        totals = weights @ np.ones(advice.shape[1])
        leads = 2 * np.vecdot(weights, advice.astype(float)) - totals
        predictions = leads > 0
        if (close := np.flatnonzero(abs(leads) <= 2 * self.tolerance * totals)).size:
            predictions[close] = self._exactly(advice[close], lags[close])
        return predictions, mistakes

    def _exactly(self, advice: Array, lags: Array) -> Array:
        ayes, noes = (np.sort(np.where(side, lags, -1)) for side in (advice, ~advice))
        # Most ties have the same weights on both sides.
        predictions: Array = (ayes == noes).all(axis=1)
        for row in np.flatnonzero(~predictions):
            levels, level_of = np.unique(lags[row], return_inverse=True)
            votes = np.bincount(level_of, np.where(advice[row], 1, -1)).astype(int)
            predictions[row] = self._lead(levels[votes != 0].tolist(), votes[votes != 0].tolist()) >= 0
        return predictions

    def _lead(self, levels: list[int], votes: list[int]) -> int:
        """Has the sign of sum(vote * beta^level). It adds the heaviest first, until the rest cannot matter."""
        lead, unit, previous, rest = 0, 1, 0, sum(map(abs, votes))
        for level, vote in zip(levels, votes, strict=True):
            # So far the sum is lead/unit * beta^previous.
            gap = level - previous
            if not lead:
                unit = 1
            elif abs(lead) >= rest * unit or abs(lead) > (rest * unit) >> (gap // self.half_life):
                break
            else:
                lead, unit = lead * self.beta.denominator**gap, unit * self.beta.numerator**gap
            lead, previous, rest = lead + vote * unit, level, rest - abs(vote)
        return lead
