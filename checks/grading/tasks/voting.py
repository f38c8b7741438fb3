"""Weighted Majority: the predictions on a table of advice."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import product
from math import expm1, fsum, log
from random import Random
from typing import Any

import numpy as np

from ....reference.algorithms import WeightedMajority
from ..assignment import Rules
from .base import Bug
from .runs import CROWDS, THRONG, Answer, Array, Playing, Run
from .slips import FAITHFUL, Slip, slips

#: Rounding may decide a vote whose margin is below this share of the total weight, so either prediction counts.
#: That costs nothing later: the weights do not depend on the predictions.
NEAR_TIE = 1e-7


def labels(rules: Rules) -> tuple[int, int]:
    return (0, 1) if rules.labels == "0/1" else (-1, 1)


def tie_side(rules: Rules) -> int | None:
    return None if rules.tie == "any" else int(rules.tie == "1")


class Voting(Playing):
    result = "prediction"
    entries = (0, 1)

    def values(self, given: Run) -> dict[str, Any]:
        label = labels(self.rules)
        advice = [[label[int(says)] for says in row] for row in given.rows]
        return {"advice": advice, "outcomes": [label[outcome] for outcome in given.outcomes], **super().values(given)}

    def gains(self, run: Run) -> Array:
        return np.where(np.array(run.rows) == np.array(run.outcomes)[:, None], 0.0, -1.0)

    def answer(self, run: Run) -> Answer:
        # For exp(-epsilon), the nearest float is within NEAR_TIE's allowance for rounding by many orders.
        rate = -expm1(-run.epsilon) if self.rules.update == "exponential" else run.epsilon
        learner, leads = WeightedMajority(run.experts, rate), []
        for advice, outcome in zip(run.rows, run.outcomes, strict=True):
            if len(set(advice)) == 1:
                leads.append(Fraction(1 if advice[0] else -1))
            else:
                leads.append(2 * learner.weight_for(1, advice) / sum(learner.weights) - 1)
            learner.update(advice, outcome)
        return self._answer(run, np.array(leads, float), tie_side(self.rules))

    def estimate(self, run: Run) -> Answer:
        return self._imitation(partial(self._leads, FAITHFUL), tie_side(self.rules), run)

    def _answer(self, run: Run, leads: Array, tie: int | None, returns: str = "") -> Answer:
        """`leads` is the weight for 1 less the weight for 0, as a share of the total."""
        sides = np.where(leads == 0, tie is None or tie, leads > 0)
        free = ~(np.abs(leads) > NEAR_TIE)
        if run.ties and run.experts == 2 and tie is not None:
            # Two experts who have never erred are the tie that every style of code computes exactly.
            erred = self.gains(run).any(axis=1)
            free &= erred.cumsum() > erred
        if (returns or self.code.returns) == "mistakes":
            wrong = sides != run.outcomes
            least, most = int((wrong & ~free).sum()), int((wrong | free).sum())
            return Answer(np.array(float(wrong.sum())), np.array(least), np.array(most), range(least, most + 1))
        low, high = labels(self.rules)
        value = np.where(sides, high, low).astype(float)
        return Answer(value, np.where(free, low, value), np.where(free, high, value), (low, high))

    def smaller(self, given: Run) -> Iterator[Run]:
        def with_outcomes_0(rows: list[list[int]]) -> Run:
            return replace(given, rows=tuple(map(tuple, rows)), outcomes=(0,) * len(rows))

        wrong = (-self.gains(given)).astype(int).tolist()
        yield with_outcomes_0(wrong)
        wrong[-1] = list(given.rows[-1])  # The last round keeps its sides, which matter on a tie.
        yield with_outcomes_0(wrong)
        yield from super().smaller(given)
        for turn in range(1, len(wrong) if len(wrong) <= 20 else 0):
            # Two rounds' mistakes, made in one.
            yield with_outcomes_0([*wrong[: turn - 1], list(map(max, *wrong[turn - 1 : turn + 1])), *wrong[turn + 1 :]])

    def runs(self, part: str, chance: Random) -> Iterator[Run]:
        contest = partial(self._contest, chance)
        if part == "first-round":
            for advice in (*product((0, 1), repeat=3), (0,), (1,), (0, 0), (1, 1), (0, 1, 1, 0, 0), (1, 0, 1, 1)):
                yield Run(self.rate(0.25), (advice,), (chance.getrandbits(1),))
        elif part == "basics":
            for first, second in product(product((0, 1), repeat=3), ((0, 1), (1, 0))):
                yield Run(self.rate(0.5), (first[:2], second), (first[2], chance.getrandbits(1)))
            yield from (contest(0.5, experts, rounds) for experts, rounds in ((1, 4), (3, 3), (5, 5)))
            for _ in range(90):
                rate, experts = chance.choice((0.5, 0.5, 0.25, 0.1, 0.2, 0.3, 0.4)), chance.randint(2, 5)
                yield contest(rate, experts, chance.randint(2, 10), hostile=chance.choice((0.2, 0.5, 0.9)))
        elif part == "ties":
            calm = [agreed for length in range(3) for agreed in product((0, 1), repeat=length)]
            for agreed, split, outcome in product(calm, ((0, 1), (1, 0)), (0, 1)):
                rows = (*((says, says) for says in agreed), split, split)
                yield Run(self.rate(chance.choice((0.5, 0.25))), rows, (*agreed, outcome, outcome), ties=True)
        elif part == "epsilon":
            for rate in (0.001, 0.01, 0.05, 0.6, 0.7, 0.75, 0.8, 0.9, 0.99, 0.999, chance.randint(101, 899) / 1000):
                yield from (contest(rate, chance.randint(3, 5), 10, hostile=0.7) for _ in range(4))
            for rate, one, two in product((1e-6, 1e-4), (0, 1), (0, 1)):
                yield Run(self.rate(rate), ((one, 1 - one), (two, 1 - two)), (1, 0))
            for rate, few in ((0.001, 20), (0.01, 2), (0.05, 1), (0.1, 1), (0.125, 2), (0.375, 1), (0.625, 1)):
                yield self._duel(chance, rate, few + 1, few)
            yield from (
                self._duel(chance, rate, many, 1)
                for rate, many in ((0.92, 12), (0.92, 13), (0.995, 150), (0.9999, 1100))
            )
        elif part == "many-experts":
            yield from (contest(chance.choice((0.5, 0.25, 0.75)), *size) for size in (*CROWDS, *CROWDS[:6]))
            for experts, _ in (*CROWDS[2::3], THRONG):
                yield from self._casting_votes(chance, experts + 1)
        elif part == "long-runs":
            yield from (contest(*size) for size in ((0.1, 4, 60), (0.25, 5, 130), (0.5, 3, 650), (0.75, 3, 150)))
            yield contest(0.25, 3, 2100, calm=0.8, hostile=0.8)
        else:
            for number, (epsilon, rounds) in enumerate(self.falls(-1, 0)):
                yield self._comeback(chance, epsilon, rounds, number % 2, 2 + (number % 3 == 1))

    def _contest(
        self, chance: Random, wanted: float, experts: int, rounds: int, *, hostile: float = 0.85, calm: float = 0
    ) -> Run:
        """Close votes, mostly lost by the heavier side: the weights stay close, and any error in them tips a vote.

        In a share `calm` of the rounds, everyone agrees.
        """
        epsilon, weights, rows, outcomes = self.rate(wanted), [1.0] * experts, [], []
        penalty = float(self.factor(epsilon, -1))

        def lead(advice: tuple[int, ...]) -> float:
            # `sum` rounds differently from Python 3.12 on, and the inputs must not depend on the version.
            signed = (weight if says else -weight for weight, says in zip(weights, advice, strict=True))
            return fsum(signed) / fsum(weights)

        for _ in range(rounds):
            splits = [tuple(chance.choices((0, 1), k=experts)) for _ in range(chance.choice((1, 3, 6 + experts // 20)))]
            advice = min(splits, key=lambda split: abs(lead(split)) if abs(lead(split)) > 100 * NEAR_TIE else 2)
            outcome = int((lead(advice) > 0) != (chance.random() < hostile))
            if chance.random() < calm:
                advice = (outcome ^ (chance.random() < 0.6),) * experts
            weights = [w * (1 if says == outcome else penalty) for w, says in zip(weights, advice, strict=True)]
            weights = [weight / top for top in [max(weights)] for weight in weights]
            rows.append(advice)
            outcomes.append(outcome)
        return Run(epsilon, tuple(rows), tuple(outcomes))

    def _duel(self, chance: Random, wanted: float, many: int, few: int) -> Run:
        """The larger camp is always wrong. The round in which it is outvoted measures the rate."""
        epsilon, camps = self.rate(wanted), chance.sample([1] * many + [0] * few, many + few)
        rounds = min(int(log(few / many) / log(self.factor(epsilon, -1))) + 3, 100)
        return _told(chance, epsilon, [camps] * rounds)

    def _casting_votes(self, chance: Random, experts: int) -> Iterator[Run]:
        """An even crowd splits evenly, so that only the first and the last expert's weights decide."""
        first, last = [1] + [0] * (experts - 1), [0] * (experts - 1) + [1]
        split = [0, 1] * (experts // 2)
        yield _told(chance, self.rate(0.5), [first, split])
        yield _told(chance, self.rate(0.5), [first, last, last, split])

    def _comeback(self, chance: Random, epsilon: float, rounds: int, laggard: int, experts: int) -> Run:
        """One expert falls far behind. The round in which it overtakes the others shows that nothing was lost."""
        behind = [int(expert == laggard) for expert in range(experts)]
        return _told(chance, epsilon, [behind] * rounds + [[1 - wrong for wrong in behind]] * (rounds + 3))

    @cached_property
    def bugs(self) -> list[Bug[Run]]:
        tie, low = tie_side(self.rules), labels(self.rules)[0]
        own = [
            Slip("penalises the experts who were right", factors=lambda rate, gains: self.factor(rate, -1 - gains)),
            Slip("multiplies the right experts by 1 + epsilon", factors=lambda rate, gains: 1 + rate * (1 + gains)),
            Slip("also multiplies the right experts by 1 + epsilon", factors=lambda r, g: 1 + r * (1 + 2 * g)),
        ]
        leads: dict[str, Any] = {
            "": partial(self._leads, FAITHFUL),
            "updates only after its own mistakes": partial(self._reacting, "mistakes"),
            "penalises the experts who disagree with its prediction": partial(self._reacting, "prediction"),
            "follows the lighter side": lambda run, tie: -self._leads(FAITHFUL, run, tie),
            **{slip.name: partial(self._leads, slip) for slip in (*slips(self), *own)},
        }
        sides = {"": tie} | ({} if tie is None else {f"a tie predicts {(low, 1)[1 - tie]}": 1 - tie})
        found = [
            self.bug("; ".join(filter(None, (name, rule))), partial(self._imitation, lead, side))
            for name, lead in leads.items()
            for rule, side in sides.items()
            if name or rule
        ]
        other = "mistakes" if self.code.returns == "predictions" else "predictions"
        instead = f"returns {'the number of mistakes' if other == 'mistakes' else 'the predictions'} instead"
        found.append(self.bug(instead, lambda run: self._answer(run, self._leads(FAITHFUL, run, tie), tie, other)))
        if other == "mistakes":
            found.append(self.bug(f"predicts {-1 - low} in place of {low}", self._relabelled))
        return found

    def _imitation(self, leads: Any, tie: int | None, run: Run) -> Answer:
        return self._answer(run, leads(run, tie), tie)

    def _relabelled(self, run: Run) -> Answer:
        answer, other = self.estimate(run), -1 - labels(self.rules)[0]
        value, low, high = (np.where(numbers == 1, 1.0, other) for numbers in (answer.value, answer.low, answer.high))
        return replace(answer, value=value, low=low, high=high, among=(other, 1))

    def _leads(self, slip: Slip, run: Run, tie: int | None) -> Array:
        weights = slip.weights(self, run)
        total = np.abs(weights).sum(axis=1)
        leads: Array = (weights * (2 * np.array(run.rows) - 1)).sum(axis=1) / np.where(total, total, 1)
        return leads

    def _reacting(self, to: str, run: Run, tie: int | None) -> Array:
        """Here the weights do depend on the predictions, so after a near tie anything may follow."""
        weights, penalty, leads = np.ones(run.experts), self.factor(run.epsilon, -1), np.zeros(len(run.rows))
        for turn, (advice, outcome) in enumerate(zip(np.array(run.rows), run.outcomes, strict=True)):
            ones, zeros = weights[advice == 1].sum(), weights[advice == 0].sum()
            leads[turn] = (ones - zeros) / (ones + zeros)
            if abs(leads[turn]) <= NEAR_TIE and (tie is None or (weights != 1).any()):
                leads[turn] = 0
                break
            prediction = tie if ones == zeros else int(ones > zeros)
            if to == "prediction" or prediction != outcome:
                weights[advice != (prediction if to == "prediction" else outcome)] *= penalty
        return leads


def _told(chance: Random, epsilon: float, wrong: list[list[int]]) -> Run:
    """A run in which these experts are wrong, with random outcomes."""
    outcomes = tuple(chance.choices((0, 1), k=len(wrong)))
    rows = tuple(tuple(outcome ^ errs for errs in row) for row, outcome in zip(wrong, outcomes, strict=True))
    return Run(epsilon, rows, outcomes)
