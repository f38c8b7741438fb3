"""What each rule guarantees on every run: WM's mistakes, or the others' regret, are at most `Bound.at`."""

from fractions import Fraction
from typing import NamedTuple

from ..numbers import Enclosure
from .arithmetic import Number, ball, ball_precision, enclose


class Bound(NamedTuple):
    formula: str
    #: Balls: the coefficients of the best expert's total and of the number of rounds, and the constant.
    per_best: Number
    per_round: Number
    constant: Number

    def at(self, best: Fraction, rounds: int) -> Enclosure:
        with ball_precision():
            return enclose(self.per_best * ball(best) + self.per_round * rounds + self.constant).widened(20)


def bound(algorithm: str, experts: int, epsilon: Fraction) -> Bound:
    """The usual bounds for RWM and MWU fail when epsilon is near 1, so above 1/2 the logarithm is kept."""
    with ball_precision():
        rate, start, zero = ball(epsilon), ball(Fraction(experts)).log(), ball(Fraction(0))
        if algorithm == "hedge":
            return Bound("epsilon*T/8 + ln(n)/epsilon", zero, rate / 8, start / rate)
        penalty = ball(epsilon / (1 - epsilon)).log1p()
        if algorithm == "wm":
            drop = ball(epsilon / (2 - epsilon)).log1p()
            return Bound("(m*ln(1/(1 - epsilon)) + ln(n))/ln(2/(2 - epsilon))", penalty / drop, zero, start / drop)
        slope, text = (
            (rate, "epsilon") if 2 * epsilon <= 1 else (penalty / rate - 1, "(ln(1/(1 - epsilon))/epsilon - 1)")
        )
        if algorithm == "rwm":
            return Bound(f"{text}*Lbest + ln(n)/epsilon", slope, zero, start / rate)
        return Bound(f"{text}*T + ln(n)/epsilon", zero, slope, start / rate)
