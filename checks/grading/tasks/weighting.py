"""RWM, MWU and Hedge: the distributions on a table of costs or payoffs, or the total or the regret."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial
from random import Random
from typing import Any

import numpy as np

from ....reference.algorithms import MWU, RWM, MultiplicativeWeights
from ....reference.algorithms.arithmetic import Number, ball_precision, exp
from ....reference.numbers import exact
from ..assignment import Assignment
from .base import Bug
from .runs import CROWDS, THRONG, Answer, Array, Playing, Run
from .slips import FAITHFUL, Slip, slips

#: Tables repeat their entries, and reading a float as it prints is slow.
_exact = lru_cache(maxsize=4096)(exact)


class _Exponential(MWU):
    rational = False

    def factor(self, payoff: Number) -> Number:
        return exp(self.epsilon * payoff)


class _PowerOfPayoff(_Exponential):
    def factor(self, payoff: Number) -> Number:
        return (1 + self.epsilon) ** payoff


class _PowerOfCost(_Exponential):
    def factor(self, payoff: Number) -> Number:
        return (1 - self.epsilon) ** -payoff


class Weighting(Playing):
    result = "distribution"

    def __init__(self, assignment: Assignment) -> None:
        super().__init__(assignment)
        self.least = self.rules.least
        self.entries = (0.0, 1.0, -1.0, 0.5, -0.5, 0.1) if self.least else (0.0, 1.0, 0.5, 0.25, 0.1)

    def values(self, given: Run) -> dict[str, Any]:
        return {self.rules.entries: [list(row) for row in given.rows], **super().values(given)}

    def gains(self, run: Run) -> Array:
        return np.array(run.rows, np.float64) * float(self.sign)

    def answer(self, run: Run) -> Answer:
        """Exact, or in 128-bit balls where the factor is irrational. A cost is minus a payoff."""
        forms: dict[str, type[MultiplicativeWeights]] = {
            "linear": RWM if self.sign < 0 and not self.least else MWU,
            "exponential": _Exponential,
            "power": _PowerOfCost if self.sign < 0 else _PowerOfPayoff,
        }
        rule, played = forms[self.rules.update], []
        with ball_precision():
            learner = rule(run.experts, run.epsilon)
            for row in run.rows if rule is RWM else self.gains(run).tolist():
                played.append([float(share) for share in learner.probabilities()])
                learner.update(map(_exact, row))
        return self._answer(run, np.array(played))

    def estimate(self, run: Run) -> Answer:
        return self._answer(run, self._played(FAITHFUL, run))

    def _answer(self, run: Run, played: Array, returns: str = "", best: Any = np.max) -> Answer:
        returns, value, slack = returns or self.code.returns, played, self.rules.tolerance
        if returns != "distributions":
            gains, rounds = self.gains(run), len(run.rows)
            gained = (played * gains).sum()
            value = np.array(self.sign * gained if returns == "total" else best(gains.sum(axis=0)) - gained)
            value, slack = (np.array(value / rounds), slack) if returns == "average-regret" else (value, slack * rounds)
        return Answer(value, value - slack, value + slack)

    def runs(self, part: str, chance: Random) -> Iterator[Run]:
        least = float(self.least)
        worst, best = (least, 1.0) if self.sign > 0 else (1.0, least)
        whole = partial(chance.choice, sorted({least, 0.0, 1.0}))
        quarters = partial(chance.choice, [quarter / 4 for quarter in range(4 * self.least, 5)])

        def decimals(places: int = 2) -> float:
            return round(chance.uniform(least, 1), places)

        def table(rate: float, experts: int, rounds: int, entry: Callable[[], float], calm: float = 0) -> Run:
            rows = [
                (0.0,) * experts if chance.random() < calm else tuple(entry() for _ in range(experts))
                for _ in range(rounds)
            ]
            return Run(self.rate(rate), tuple(rows))

        def small(entry: Callable[[], float], *rates: float) -> Run:
            return table(chance.choice(rates), chance.randint(2, 5), chance.randint(2, 8), entry)

        if part == "first-round":
            yield from (table(0.5, experts, 1, whole) for experts in (1, 2, 2, 2, 3, 3, 4, 5))
        elif part == "basics":
            yield from (table(0.5, *size, whole) for size in ((1, 3), *[(2, 2)] * 8))
            yield from (small(whole, 0.5, 0.5, 0.25, 0.1, 0.2, 0.3) for _ in range(65))
        elif part == "fractions":
            yield from (table(0.5, 2, 2, quarters) for _ in range(5))
            for entry in (quarters, decimals, partial(decimals, 1), partial(decimals, 9), lambda: decimals() / 1024):
                yield from (small(entry, 0.5, 0.25, 0.1, 0.3) for _ in range(13))
            yield from (small(lambda: decimals() / 2**20, 0.5) for _ in range(3))
        elif part == "epsilon":
            for rate in (1e-6, 1e-4, 0.001, 0.01, 0.05, 0.6, 0.75, 0.9, 0.99, 0.999, 0.9999, chance.uniform(0.1, 0.9)):
                yield from (small(entry, rate) for entry in (whole, whole, quarters, decimals))
        elif part == "many-experts":
            yield from (table(chance.choice((0.5, 0.25)), *size, quarters) for size in CROWDS)
            yield table(0.5, THRONG[0], 3, quarters)
        elif part == "long-runs":
            yield table(0.1, 3, 60, decimals)
            yield table(0.125, 4, 130, quarters)
            yield table(0.5, 3, 2100, whole, calm=0.88)
            # Every weight shrinks, or grows, by hundreds of orders while the race stays close.
            yield table(15 / 16, 3, 260, partial(chance.choice, [worst] * 9 + [0.5]))
            if best:
                yield table(15 / 16, 2, 930, partial(chance.choice, [best] * 24 + [0.0]))
        else:
            for number, (epsilon, rounds) in enumerate(self.falls(self.sign * worst, self.sign * best)):
                experts = range(2 + (number % 3 == 1))
                behind = tuple(worst if expert == number % 2 else best for expert in experts)
                ahead = tuple(best if expert == number % 2 else worst for expert in experts)
                yield Run(epsilon, (behind,) * rounds + (ahead,) * (rounds + 3))

    @cached_property
    def bugs(self) -> list[Bug[Run]]:
        factor, news = self.factor, self.rules.entries
        own = [
            Slip(f"treats all non-zero {news} as whole ones", factors=lambda rate, gains: factor(rate, np.sign(gains))),
            Slip(f"truncates the {news} to integers", factors=lambda rate, gains: factor(rate, np.trunc(gains))),
            Slip(f"ignores the sign of the {news}", factors=lambda rate, gains: factor(rate, self.sign * abs(gains))),
            Slip(f"rescales the {news} to [0, 1]", factors=lambda rate, gains: factor(rate, (gains + self.sign) / 2)),
            Slip(f"ignores negative {news}", factors=lambda r, g: factor(r, np.where(self.sign * g > 0, g, 0))),
        ]
        played: dict[str, Callable[[Run], Array]] = {
            slip.name: partial(self._played, slip) for slip in (*slips(self), *own)
        }
        weights, right = partial(FAITHFUL.weights, self), partial(self._played, FAITHFUL)

        def final(run: Run) -> Array:
            return self._played(Slip("", early=True), run)[-1:]

        def padded(small: float, run: Run) -> Array:
            played: Array = weights(run) / (weights(run).sum(axis=1, keepdims=True) + small)
            return played

        def rounded(digits: int, run: Run) -> Array:
            return np.round(right(run), digits)

        played |= {
            "does not normalise the weights": weights,
            "divides by the first round's total weight throughout": lambda run: weights(run) / run.experts,
            "divides by the largest weight, not the total": lambda run: right(run) / right(run).max(1, keepdims=True),
            "returns the last distribution for every round": lambda run: final(run).repeat(len(run.rows), axis=0),
            **{f"adds 1e-{k} to the total weight": partial(padded, 10.0**-k) for k in (6, 8, 9, 10, 12, 15, 16, 20)},
            **{f"rounds the probabilities to {digits} decimals": partial(rounded, digits) for digits in range(2, 9)},
        }
        if self.code.returns == "distributions":
            played |= {
                "also returns the distribution after the last round": lambda run: np.vstack([right(run), final(run)]),
                "returns only the distribution after the last round": final,
                "leaves out the last round": lambda run: right(run)[:-1],
            }
        found = [self.bug(name, partial(self._imitation, play)) for name, play in played.items()]
        for other in ("distributions", "total", "regret", "average-regret"):
            if other != self.code.returns:
                name = f"returns the {other.replace('-', ' ')} instead"
                found.append(self.bug(name, partial(self._imitation, right, returns=other)))
        if "regret" in self.code.returns:
            found.append(self.bug("compares with the worst expert", partial(self._imitation, right, best=np.min)))
            found.append(self.bug("has the sign of the regret backwards", self._negated))
        return found

    def _played(self, slip: Slip, run: Run) -> Array:
        weights = slip.weights(self, run)
        total = weights.sum(axis=1, keepdims=True)
        return np.where((abs(total) > 1e-300) & (abs(total) < 1e300), weights / total, np.nan)

    def _imitation(self, play: Callable[[Run], Array], run: Run, **how: Any) -> Answer:
        return self._answer(run, play(run), **how)

    def _negated(self, run: Run) -> Answer:
        answer = self.estimate(run)
        return Answer(-answer.value, -answer.high, -answer.low)
