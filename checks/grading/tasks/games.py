"""Solving a game approximately. Any two strategies within the asked gap are right."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any

import numpy as np

from ....reference.games import Game
from ....reference.numbers import exact, exact_row
from ..sandbox.host import Output
from .base import Bug, Mismatch, Task, deletions, shape_text, shown

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

#: For rounding in a sum of probabilities, and in the gap.
SLACK = 1e-9
#: Simplest first.
DELTAS = (0.5, 0.3, 0.2, 0.1, 0.05, 0.03)


@dataclass(frozen=True)
class Puzzle:
    matrix: tuple[tuple[float, ...], ...]
    delta: float


class GameSolving(Task[Puzzle]):
    pair = True

    def inputs(self, part: str, chance: Random) -> Iterator[Puzzle]:
        least = self.rules.least

        def scaled(matrix: Any, delta: float) -> Puzzle:
            """From entries in [0, 1]."""
            return Puzzle(tuple(tuple(round(least + (1.0 - least) * x, 3) for x in row) for row in matrix), delta)

        def drawn(rows: int, columns: int, delta: float) -> Puzzle:
            """A game that uniform play does not solve."""
            while True:
                matrix = [[chance.choice((0, 1, chance.random())) for _ in range(columns)] for _ in range(rows)]
                if np.mean(matrix, axis=1).max() - np.mean(matrix, axis=0).min() > 0.35:
                    return scaled(matrix, delta)

        if part == "square":
            classics = ([[1, 0], [0, 1]], [[1, 1], [0, 0]], [[0, 1], [0, 1]], [[0.5, 0.5], [0.5, 0.5]])
            yield from (scaled(matrix, 0.3) for matrix in (*classics, [[0.5, 0, 1], [1, 0.5, 0], [0, 1, 0.5]]))
            yield from (drawn(size, size, 0.2) for size in (2, 2, 3, 3, 4, 5))
        elif part == "rectangular":
            yield from (drawn(*size, 0.2) for size in ((2, 3), (3, 2), (2, 5), (6, 3), (4, 7), (12, 3), (3, 13)))
            yield drawn(21, 17, 0.3)
        else:
            # The last strategies of MWU circle round a mixed equilibrium; only their average settles.
            yield from (scaled([[1, 0], [0, 0.4]], delta) for delta in (0.1, 0.03))
            yield from (drawn(3, 3, 0.1), scaled([[0.5, 0, 1], [1, 0.5, 0.3], [0, 0.7, 0.5]], 0.05))

    def values(self, given: Puzzle) -> dict[str, Any]:
        return {"matrix": [list(row) for row in given.matrix], "delta": given.delta}

    def allowance(self, given: Puzzle) -> int:
        return 2 + round(0.03 / given.delta**2) + np.size(given.matrix) // 50

    def work(self, given: Puzzle) -> int:
        return round(0.5 / given.delta**2) + np.size(given.matrix) // 2

    def check(self, given: Puzzle, output: Output, *, flipped: bool = False) -> Mismatch | None:
        sign = 1 if (self.rules.entries == "payoffs") != flipped else -1
        game = Game.of(sign * np.array(given.matrix))
        if len(output) != 2:
            return Mismatch("the result is not a pair of strategies")
        strategies = []
        for player, numbers, size in zip(("row", "column"), output, (game.rows, game.columns), strict=True):
            if numbers.squeeze().shape != (size,):
                message = f"the {player} strategy has the wrong shape"
                return Mismatch(message, shape_text((size,)), shape_text(numbers.shape))
            if not (numbers.min() >= -SLACK and numbers.max() <= 2 and abs(numbers.sum() - 1) <= SLACK):
                return Mismatch(f"the {player} strategy is not a distribution", "a sum of 1", shown(numbers))
            strategies.append(exact_row(numbers.ravel().tolist()))
        gap = game.conceded_by(strategies[1]) - game.secured_by(strategies[0])
        if gap <= exact(given.delta) + Fraction(SLACK):
            return None
        row, column = (shown(numbers.ravel().round(4)) for numbers in output)
        message = f"the best responses to {row} and {column} are too far apart"
        return Mismatch(message, f"a gap of at most {given.delta}", f"a gap of {float(gap):.6g}")

    def size(self, given: Puzzle) -> tuple[int, ...]:
        awkward = sum(len(f"{entry:g}") + (entry != 0) for row in given.matrix for entry in row)
        return np.size(given.matrix), DELTAS.index(given.delta), awkward

    def smaller(self, given: Puzzle) -> Iterator[Puzzle]:
        yield from (replace(given, delta=delta) for delta in DELTAS)
        yield from (replace(given, matrix=tuple(rows)) for rows in deletions(given.matrix, 2))
        for columns in deletions(list(zip(*given.matrix, strict=True)), 2):
            yield replace(given, matrix=tuple(zip(*columns, strict=True)))

    def no_larger(self, given: Puzzle) -> "SearchStrategy[Puzzle]":
        from hypothesis import strategies as st

        row = st.tuples(*[st.sampled_from((0.0, 1.0, float(self.rules.least) or 0.5))] * min(len(given.matrix[0]), 4))
        deltas = st.sampled_from([delta for delta in DELTAS if delta >= max(given.delta, 0.1)])
        return st.builds(Puzzle, st.tuples(*[row] * min(len(given.matrix), 4)), deltas)

    @cached_property
    def bugs(self) -> list[Bug[Puzzle]]:
        def normalised(output: Output) -> Output:
            return tuple(numbers / (numbers.sum() or 1) for numbers in output)

        return [
            Bug("returns uniform strategies", lambda _, output: all(len(set(half.flat)) == 1 for half in output)),
            Bug("returns the column player's strategy first", lambda game, out: not self.check(game, out[::-1])),
            Bug("swaps who maximises and who minimises", lambda game, out: not self.check(game, out, flipped=True)),
            Bug("does not normalise the strategies", lambda game, output: not self.check(game, normalised(output))),
        ]
