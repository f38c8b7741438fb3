"""Known ways to get the weights wrong, each imitated in floats."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import log, sqrt
from typing import Any

import numpy as np

from .runs import Array, Playing, Run


@dataclass(frozen=True)
class Slip:
    """How a buggy learner differs from the rule. The defaults are the rule itself."""

    name: str
    #: (epsilon, rounds, experts) to the rate that is used, or to one for each round.
    rate: Callable[[float, int, int], Any] = lambda epsilon, rounds, experts: epsilon
    #: (rate, gains) to each round's factors.
    factors: Callable[[Any, Array], Array] | None = None
    #: (weights, factors) to the next weights.
    step: Callable[[Array, Array], Array] = np.multiply
    #: Whether a round's own update comes before its decision.
    early: bool = False

    def tables(self, task: Playing, run: Run) -> Array:
        gains = task.gains(run)
        return (self.factors or task.factor)(self.rate(run.epsilon, *gains.shape), gains)

    def weights(self, task: Playing, run: Run) -> Array:
        """The weights behind each round's decision."""
        factors = self.tables(task, run)
        if self.step is np.multiply:
            history = np.vstack([np.ones(run.experts), factors]).cumprod(axis=0)
        else:
            rows = [np.ones(run.experts)]
            for row in factors:
                rows.append(self.step(rows[-1], row))
            history = np.array(rows)
        return history[1:] if self.early else history[:-1]


FAITHFUL = Slip("")


def slips(task: Playing) -> Iterator[Slip]:
    """Those that any multiplicative rule can have. Where two behave alike, the earlier names it."""
    factor, voting = task.factor, task.assignment.task == "wm"
    entry = "" if voting else " c" if task.sign < 0 else " u"
    minus, plus = ("-", "-") if task.sign < 0 else ("", "+")
    news = "outcome" if voting else task.rules.entries
    yield Slip(f"updates before it decides, so it uses the current round's {news}", early=True)
    yield Slip("never updates the weights", factors=lambda rate, gains: np.ones_like(gains))
    forms = {
        "linear": f"1 {plus} epsilon{entry}",
        "exponential": f"exp({minus}epsilon{entry})",
        "power": f"(1 {plus} epsilon)^{entry.strip()}",
    }
    for form, formula in forms.items():
        if form != task.rules.update and not (voting and form == "power"):
            yield Slip(f"uses {formula}", factors=partial(factor, form=form))
    backwards = "rewards the wrong experts" if voting else "has the sign of the update backwards"
    yield Slip(backwards, factors=lambda rate, gains: factor(rate, -gains))
    yield Slip("confuses epsilon with 1 - epsilon", rate=lambda epsilon, *_: 1 - epsilon)
    yield Slip("uses epsilon/2 for epsilon", rate=lambda epsilon, *_: epsilon / 2)
    yield Slip(
        "subtracts from the weights, or adds to them, instead of multiplying", step=lambda weights, by: weights + by - 1
    )
    yield Slip("forgets the old weights in every round", step=lambda weights, by: by)
    yield Slip("keeps the weights as integers", step=lambda weights, by: np.trunc(weights * by))
    yield Slip("applies each update twice", factors=lambda rate, gains: factor(rate, gains) ** 2)
    yield Slip(f"uses 1/(1 {'+' if task.sign < 0 else '-'} epsilon{entry})", factors=lambda r, g: 1 / (1 - r * g))
    tuned = "sqrt(ln(n)/T)"
    yield Slip(f"replaces epsilon by {tuned}", rate=lambda _, rounds, experts: sqrt(log(experts) / rounds))
    yield Slip(f"caps epsilon at {tuned}", rate=lambda epsilon, t, n: min(epsilon, sqrt(log(n) / t)))
    yield Slip("lowers epsilon as 1/sqrt(t)", rate=lambda epsilon, t, _: epsilon / np.arange(1, t + 1)[:, None] ** 0.5)
    for rate in (0.5, 0.1):
        yield Slip(f"ignores epsilon and uses {rate}", rate=partial(_clipped, rate, rate))
    for rate in (0.5, 0.9, 0.99):
        yield Slip(f"caps epsilon at {rate}", rate=partial(_clipped, 0, rate))
    partly: dict[str, Any] = {
        "never updates the last expert": np.s_[:, -1],
        "never updates the first expert": np.s_[:, 0],
        "skips the first round's update": np.s_[0],
        **{f"updates only the first {count} experts": np.s_[:, count:] for count in _HARD_CODED},
        **{f"stops updating after {count} rounds": np.s_[count:] for count in (100, 200, 500, 1000)},
    }
    for name, where in partly.items():
        yield Slip(name, factors=partial(_skipping, factor, where))
    yield Slip("updates one round late", factors=lambda r, g: factor(r, np.vstack([0 * g[:1], g[:-1]])))
    yield Slip(f"updates with the {news} summed over all rounds so far", factors=lambda r, g: factor(r, g.cumsum(0)))
    for power in (2, 3, 4, 5, 6, 8, 9, 10, 12, 15, 16, 20, 30, 50, 100):
        small = 10.0**-power
        yield Slip(f"never lets a weight fall below 1e-{power}", step=partial(_floored, small))
        yield Slip(f"drops experts whose weight falls below 1e-{power}", step=partial(_pruned, small))
    for digits in (2, 3, 4, 5, 6, 8, 10, 12):
        yield Slip(f"rounds the weights to {digits} decimals", step=partial(_rounded, digits))


_HARD_CODED = (2, 3, 4, 5, 8, 10, 16, 20, 32, 50, 64, 100)


def _clipped(least: float, most: float, epsilon: float, *_: int) -> float:
    return min(max(epsilon, least), most)


def _skipping(factor: Callable[[Any, Array], Array], where: Any, rate: float, gains: Array) -> Array:
    factors = factor(rate, gains)
    factors[where] = 1
    return factors


def _floored(small: float, weights: Array, factors: Array) -> Array:
    return np.maximum(weights * factors, small)


def _pruned(small: float, weights: Array, factors: Array) -> Array:
    """In order, and never the last one left."""
    kept = weights * factors
    dropped = np.flatnonzero((kept > 0) & (kept < small))
    kept[dropped[:-1] if len(dropped) == np.count_nonzero(kept) else dropped] = 0
    return kept


def _rounded(digits: int, weights: Array, factors: Array) -> Array:
    return np.array([round(weight, digits) for weight in (weights * factors).tolist()])
