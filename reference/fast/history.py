"""A run's course at a limited number of rounds, in floats, for plots."""

from dataclasses import dataclass

import numpy as np

from ..tables import Array

_MOST_POINTS = 400
_MOST_SHARES = 4_000_000


@dataclass
class History:
    """At the start of each sampled round, and after the last: the totals so far, and each expert's share of weight."""

    step: int
    maximises: bool
    rounds: list[int]
    totals: list[float]
    best_totals: list[float]
    shares: list[Array]

    @classmethod
    def for_run(cls, rounds: int, experts: int, maximises: bool = False) -> "History":
        points = max(min(_MOST_POINTS, _MOST_SHARES // experts), 2)
        return cls(-(-rounds // points), maximises, [], [], [], [])

    def sampled(self, start: int, length: int) -> range:
        """The rows of a block that are to be noted."""
        return range(-start % self.step, length, self.step)

    def note(self, played: int, total: float, expert_totals: Array, weights: Array) -> None:
        self.rounds.append(played)
        self.totals.append(float(total))
        self.best_totals.append(float(np.max(expert_totals) if self.maximises else np.min(expert_totals)))
        self.shares.append(weights / weights.sum())
