"""RWM against best responses, in floats: `reference.games.rwm_against_best_response`, for millions of rounds."""

from fractions import Fraction

import numpy as np

from ...reference.algorithms import RWM
from ...reference.fast.entries import BLOCK_CELLS
from ...reference.fast.rounded import RoundedWeights
from ...reference.tables import Array


class RepeatedPlay:
    """The row player's costs are in [0, 1]. The column player sees each mixed strategy, and answers it best."""

    def __init__(self, costs: Array, epsilon: Fraction) -> None:
        height, width = costs.shape
        self.learner = RoundedWeights(RWM, height, epsilon)
        self.by_column = np.ascontiguousarray(costs.T)
        self.factors = self.learner.factors(self.by_column, np.empty_like(self.by_column))
        #: The sum of the row player's strategies, and how often each column was played.
        self.row_sum, self.column_counts = np.zeros(height), np.zeros(width, np.int64)
        self.longest = max(min(self.learner.longest, BLOCK_CELLS // height), 1)

    @property
    def rounds(self) -> int:
        return self.learner.played

    def play(self, rounds: int) -> None:
        """Play this many more rounds, or `longest` if that is fewer."""
        weights, answers, costs_under, factors = self.learner.current(), [], self.by_column.dot, self.factors
        for _ in range(min(rounds, self.longest)):
            answer = costs_under(weights).argmax()
            weights *= factors[answer]
            answers.append(answer)
        # Once the answers are known, the rounds are an ordinary run, whose total has a proved error bound.
        played, totals, _ = self.learner.play(self.by_column[answers])
        self.row_sum += (1 / totals) @ played
        self.column_counts += np.bincount(answers, minlength=len(self.column_counts))

    def guarantees(self) -> tuple[float, float]:
        """What the mean row strategy secures and the mean column strategy concedes, as payoffs in [-1, 0]."""
        secured, conceded = (self.by_column @ self.row_sum).max(), (self.column_counts @ self.by_column).min()
        return -secured / self.rounds, -conceded / self.rounds
