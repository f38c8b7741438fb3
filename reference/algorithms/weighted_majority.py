"""Weighted Majority: follow the heavier side, then shrink the weight of every expert who was wrong."""

from collections.abc import Iterable
from fractions import Fraction

from .arithmetic import Number, floats
from .inputs import bit, bits, expert_count, learning_rate


class WeightedMajority:
    """Predictions and outcomes are 0 or 1. The default epsilon halves; `digits` computes in mpmath, not exactly.

    >>> learner = WeightedMajority(3)
    >>> learner.predict([1, 1, 0])
    1
    >>> learner.update([1, 1, 0], outcome=0)
    >>> [str(weight) for weight in learner.weights]
    ['1/2', '1/2', '1']
    """

    def __init__(self, experts: int, epsilon: object = Fraction(1, 2), *, digits: int | None = None) -> None:
        self.number = Fraction if digits is None else floats(digits)
        self.epsilon: Number = self.number(learning_rate(epsilon))
        self.weights: list[Number] = [self.number(Fraction(1))] * expert_count(experts)

    def weight_for(self, side: int, advice: Iterable[object]) -> Number:
        said = bits(advice, len(self.weights))
        backers = (weight for weight, says in zip(self.weights, said, strict=True) if says == side)
        return sum(backers, self.number(Fraction(0)))

    def predict(self, advice: Iterable[object]) -> int:
        """A tie predicts 1."""
        said = tuple(advice)
        return 1 if self.weight_for(1, said) >= self.weight_for(0, said) else 0

    def update(self, advice: Iterable[object], outcome: object) -> None:
        """Wrong experts are penalised in every round, whether or not the prediction was right."""
        happened = bit(outcome, "outcome")
        for expert, says in enumerate(bits(advice, len(self.weights))):
            if says != happened:
                self.weights[expert] *= 1 - self.epsilon
