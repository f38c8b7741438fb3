"""Forcing Weighted Majority into mistakes. Any advice and outcomes that do it are right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any

import numpy as np

from ....reference.algorithms import trace_wm
from ..sandbox.host import Output
from .base import Bug, Mismatch, Task, counted, shape_text
from .voting import labels, tie_side

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

MOST_ROUNDS = 500
#: Floats hold these rates' weights exactly, so an adversary that simulates the vote sees the same ties as the judge.
RATES = (0.5, 0.25, 0.75)


@dataclass(frozen=True)
class Challenge:
    experts: int
    best_mistakes: int
    epsilon: float


def forcible(experts: int, best_mistakes: int) -> int:
    """Halve the perfect experts log2(n) times; then two mistakes for each of the best expert's, at any rate."""
    return 2 * best_mistakes + experts.bit_length() - 1


def outcome_of(
    advice: Sequence[Sequence[int]], outcomes: Sequence[int], epsilon: object, tie: int | None
) -> tuple[int, int]:
    """The mistakes of Weighted Majority and of the best expert. With no rule for ties, the adversary wins them."""
    played, mistakes = trace_wm(advice, outcomes, epsilon), 0
    for vote, outcome in zip(played.rounds, outcomes, strict=True):
        mistakes += tie != outcome if vote.weight_for_0 == vote.weight_for_1 else vote.mistake
    return mistakes, played.best_mistakes


class Adversary(Task[Challenge]):
    pair = True

    def inputs(self, part: str, chance: Random) -> Iterator[Challenge]:
        sizes = {
            "two-experts": [(2, best) for best in (1, 2, 3, 5, 8, 12)],
            "perfect-expert": [(experts, 0) for experts in (2, 3, 4, 5, 7, 8, 12, 16, 33, 64)],
            "general": [(3, 1), (4, 1), *((chance.randint(3, 20), chance.randint(1, 6)) for _ in range(10))],
        }
        return (Challenge(experts, best, epsilon) for experts, best in sizes[part] for epsilon in self._rates)

    @property
    def _rates(self) -> Sequence[float]:
        return RATES if "epsilon" in self.code.arguments else RATES[:1]

    def values(self, given: Challenge) -> dict[str, Any]:
        target = forcible(given.experts if self.rules.target != "2m" else 1, given.best_mistakes)
        return {"n": given.experts, "m": given.best_mistakes, "mistakes": max(target, 1), "epsilon": given.epsilon}

    def allowance(self, given: Challenge) -> int:
        return 1 + given.experts // 8

    def work(self, given: Challenge) -> int:
        return given.experts

    def check(self, given: Challenge, output: Output, *, tie: int | None = None) -> Mismatch | None:
        shapes = [numbers.shape for numbers in output]
        rounds = output[-1].size
        if shapes != [(rounds, given.experts), (rounds,)] or not 0 < rounds <= MOST_ROUNDS:
            expected = f"T lists of {given.experts} numbers and a list of T numbers, for a T from 1 to {MOST_ROUNDS}"
            return Mismatch("the result has the wrong shape", expected, " and ".join(map(shape_text, shapes)))
        if not all(np.isin(numbers, labels(self.rules)).all() for numbers in output):
            return Mismatch(f"the advice and the outcomes must be {self.rules.labels}")
        advice, outcomes = ((numbers == 1).astype(int).tolist() for numbers in output)
        mistakes, best = outcome_of(advice, outcomes, given.epsilon, tie_side(self.rules) if tie is None else tie)
        if best > given.best_mistakes:
            return Mismatch("every expert is wrong too often", f"at most {given.best_mistakes} for the best", best)
        if mistakes < (target := self.values(given)["mistakes"]):
            return Mismatch("Weighted Majority does too well", f"at least {counted(target, 'mistake')}", mistakes)
        return None

    def size(self, given: Challenge) -> tuple[int, ...]:
        return given.experts, given.best_mistakes, RATES.index(given.epsilon)

    def no_larger(self, given: Challenge) -> "SearchStrategy[Challenge]":
        from hypothesis import strategies as st

        sizes = st.integers(2, given.experts), st.integers(min(given.best_mistakes, 1), given.best_mistakes)
        return st.builds(Challenge, *sizes, st.sampled_from(self._rates))

    @cached_property
    def bugs(self) -> list[Bug[Challenge]]:
        found = [Bug[Challenge]("returns the outcomes first", lambda given, out: not self.check(given, out[::-1]))]
        if (tie := tie_side(self.rules)) is not None:
            name = f"assumes that a tie predicts {labels(self.rules)[1 - tie]}"
            found.append(Bug(name, lambda given, output: not self.check(given, output, tie=1 - tie)))
        return found
