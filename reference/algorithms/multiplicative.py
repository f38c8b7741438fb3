"""Randomized Weighted Majority, MWU and Hedge: one rule, with three factors."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from fractions import Fraction

from ..errors import BadInput
from .arithmetic import Arithmetic, Number, ball, exp, floats
from .inputs import bit, bits, expert_count, in_range, learning_rate, one_each


class MultiplicativeWeights(ABC):
    """Follow each expert with probability proportional to its weight, then multiply each weight by a factor.

    `digits` computes in mpmath, not exactly. `balls` computes in intervals that contain the exact numbers.
    """

    entry = "cost"
    least_entry = 0
    maximises = False
    rational = True

    def __init__(self, experts: int, epsilon: object, *, digits: int | None = None, balls: bool = False) -> None:
        rigorous = ball if balls or not self.rational else Fraction
        self.number: Arithmetic = rigorous if digits is None else floats(digits)
        self.epsilon: Number = self.number(self.rate(epsilon))
        if digits is not None and self.rational and self.epsilon == 1:
            raise BadInput(f"with {digits} digits epsilon rounds to 1, and every weight could become 0")
        self.weights: list[Number] = [self.number(Fraction(1))] * expert_count(experts)

    @abstractmethod
    def factor(self, entry: Number) -> Number:
        """What an expert's weight is multiplied by, given its cost or payoff."""

    def probabilities(self) -> list[Number]:
        total = sum(self.weights)
        return [weight / total for weight in self.weights]

    def update(self, entries: Iterable[object]) -> Number:
        """Play one round, and return its expected cost or payoff under the weights from before it."""
        row = [self.number(entry) for entry in self.read(entries)]
        expected = sum(weight * entry for weight, entry in zip(self.weights, row, strict=True)) / sum(self.weights)
        self.weights = [weight * self.factor(entry) for weight, entry in zip(self.weights, row, strict=True)]
        return expected

    def read(self, entries: Iterable[object]) -> tuple[Fraction, ...]:
        row = one_each(entries, len(self.weights), self.entry)
        return tuple(in_range(entry, self.least_entry, self.entry) for entry in row)

    @classmethod
    def rate(cls, epsilon: object) -> Fraction:
        """A factor 1 - epsilon must stay positive; an exponential always does."""
        return learning_rate(epsilon, below_one=cls.rational)


class RWM(MultiplicativeWeights):
    """Randomized Weighted Majority, on costs in [0, 1] or on advice.

    >>> learner = RWM(2, "1/2")
    >>> learner.update([1, 0])
    Fraction(1, 2)
    >>> learner.probabilities()
    [Fraction(1, 3), Fraction(2, 3)]
    """

    def factor(self, cost: Number) -> Number:
        return 1 - self.epsilon * cost

    def probability_of_one(self, advice: Iterable[object]) -> Number:
        """On advice, the chance of predicting 1 is the share of the weight that says 1."""
        said = bits(advice, len(self.weights))
        return sum(chance * says for chance, says in zip(self.probabilities(), said, strict=True))

    def update_on_advice(self, advice: Iterable[object], outcome: object) -> Number:
        """Wrong advice costs 1 and right advice 0, so this returns the chance of a mistake."""
        happened = bit(outcome, "outcome")
        return self.update([says != happened for says in bits(advice, len(self.weights))])


class MWU(MultiplicativeWeights):
    """Multiplicative Weights Update, on payoffs in [-1, 1]."""

    entry = "payoff"
    least_entry = -1
    maximises = True

    def factor(self, payoff: Number) -> Number:
        return 1 + self.epsilon * payoff


class Hedge(MultiplicativeWeights):
    """Hedge, on costs in [0, 1]. Its weights are irrational, so it computes in balls that contain them."""

    rational = False

    def factor(self, cost: Number) -> Number:
        return exp(-self.epsilon * cost)
