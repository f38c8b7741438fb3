"""RWM, MWU and Hedge in floats, with a proved bound on the error. docs/runs.md derives it.

The bound assumes only that +, * and / are rounded to nearest. It holds for any order of summation.
"""

from fractions import Fraction
from math import ceil, factorial, fsum, log, log2

import numpy as np

from ..algorithms import MultiplicativeWeights
from ..numbers import Enclosure
from ..tables import Array
from .entries import ROUNDING

#: A block moves a weight by 2^_SWING at most, and starts it at 2^-_FLOOR of the heaviest at least: none underflows.
_SWING, _FLOOR = 200, 700
#: From this many experts, a loop over the rounds beats numpy's accumulate.
_WIDE = 128
#: For 0 <= z <= 1/8, these terms of exp(z) leave out less than one rounding.
_SERIES = [1 / factorial(power) for power in range(11)]


class RoundedWeights:
    """Weights as mantissas and exponents, so that an expert who falls far behind can still come back."""

    def __init__(self, rule: type[MultiplicativeWeights], experts: int, epsilon: Fraction) -> None:
        self.rule, self.epsilon = rule, epsilon
        self.mantissas, self.exponents = np.ones(experts), np.zeros(experts, np.int64)
        self.played, self.sums = 0, list[float]()
        least_factor = -log2(1 - epsilon) if rule.rational else float(epsilon) / log(2)
        #: The most rounds that one block may have.
        self.longest = int(_SWING / max(least_factor, 2**-20))

    @staticmethod
    def drift(rule: type[MultiplicativeWeights], epsilon: Fraction) -> Fraction:
        """The relative error that one round may add to a weight."""
        if rule.rational:
            return (3 + 6 * epsilon / (1 - epsilon)) * ROUNDING
        return (3 + 6 * epsilon + (26 << _halvings(epsilon))) * ROUNDING

    @classmethod
    def suits(cls, rule: type[MultiplicativeWeights], rounds: int, epsilon: Fraction) -> bool:
        """Whether floats are accurate enough. They are not if a factor may be very near 0."""
        return epsilon <= 100 and cls.drift(rule, epsilon) * max(rounds, 2**26) < Fraction(1, 128)

    def current(self) -> Array:
        """The weights, up to scale."""
        weights: Array = np.ldexp(self.mantissas, self._offsets())
        return weights

    def _offsets(self) -> Array:
        offsets: Array = np.maximum(self.exponents - self.exponents.max(), -_FLOOR).astype(np.int32)
        return offsets

    def factors(self, entries: Array, out: Array) -> Array:
        if self.rule.rational:
            np.multiply(entries, float(self.epsilon if self.rule.maximises else -self.epsilon), out=out)
            out += 1
            return out
        # No accuracy is promised for numpy's exp, so this is 1/exp(z)^(2^halvings) by the series.
        halvings = _halvings(self.epsilon)
        z = entries * float(self.epsilon / 2**halvings)
        out[...] = _SERIES[-1]
        for coefficient in _SERIES[-2::-1]:
            out *= z
            out += coefficient
        for _ in range(halvings):
            out *= out
        return np.divide(1, out, out=out)

    def play(self, entries: Array) -> tuple[Array, Array, Array]:
        """Play a block. For each round: the weights before it, their sum, and its expected cost or payoff."""
        weights, offsets = np.empty((len(entries) + 1, entries.shape[1])), self._offsets()
        np.ldexp(self.mantissas, offsets, out=weights[0])
        self.factors(entries, out=weights[1:])
        if entries.shape[1] < _WIDE:
            np.multiply.accumulate(weights, out=weights)
        else:
            rows = list(weights)
            for before, after in zip(rows, rows[1:], strict=False):
                after *= before
        self.mantissas, exponents = np.frexp(weights[-1])
        self.exponents += exponents - offsets
        totals = weights[:-1] @ np.ones(entries.shape[1])
        expected = np.vecdot(weights[:-1], entries) / totals
        self.played += len(entries)
        self.sums.append(float(expected.sum()))
        return weights[:-1], totals, expected

    def total(self) -> Enclosure:
        """The expected total so far, of the exact rule on the exact entries."""
        error = 2 * self.played * self.drift(self.rule, self.epsilon)
        error += (2 * len(self.mantissas) + self.played + 8) * ROUNDING
        centre, radius = Fraction(fsum(self.sums)), self.played * error / (1 - error)
        return Enclosure(centre - radius, centre + radius).widened(len(str(ceil(1 / radius))) + 1)


def _halvings(epsilon: Fraction) -> int:
    return (ceil(8 * epsilon) - 1).bit_length()
