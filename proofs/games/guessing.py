"""Guesses at an optimal basis. Nothing here is trusted."""

from collections.abc import Iterator

import highspy
import numpy as np

from ...reference.tables import Array
from .pivoting import Basis

#: From this many strategies a side, a warm start saves more pivots than it costs.
_WARM_FROM = 200
#: With more cells, a wrong guess that every strategy is played costs too much.
_BY_HAND_CELLS = 10_000


def game_basis(game: Array) -> Basis:
    """For a game in floats whose value is about 1."""
    height, width = game.shape
    start = _support_from_play(game) if min(height, width) >= _WARM_FROM else None
    return program_basis(game, np.ones(height), np.ones(width), start)


def undominated_basis(matrix: Array) -> Iterator[Basis]:
    """As by hand: delete dominated strategies, and if a square is left, guess that all of it is played."""
    if matrix.size > _BY_HAND_CELLS or max(matrix.shape) > _WARM_FROM:
        return
    ranks = np.unique(matrix, return_inverse=True)[1].reshape(matrix.shape)
    rows = _undominated(ranks)
    columns = _undominated(-ranks[rows].T)
    if len(rows) == len(columns):
        yield Basis(tuple(rows), tuple(columns))


def _undominated(payoffs: Array) -> list[int]:
    """The rows that no other is as good as everywhere; of equal rows, the first."""
    as_good = (payoffs[:, None] >= payoffs).all(axis=2)
    beats = as_good & (~as_good.T | np.triu(as_good, 1))
    return [int(row) for row in np.flatnonzero(~beats.any(axis=0))]


def program_basis(matrix: Array, bounds: Array, gains: Array, start: Basis | None = None) -> Basis:
    """Where HiGHS ends up, in maximising gains.y subject to matrix.y <= bounds and y >= 0."""
    height, width = matrix.shape
    solver = highspy.Highs()
    options = {"output_flag": False, "presolve": "off", "simplex_scale_strategy": 0}
    options |= {"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9}
    for option in (*options.items(), ("simplex_iteration_limit", 20 * (height + width))):
        solver.setOptionValue(*option)
    solver.addRows(height, np.full(height, -np.inf), bounds, 0, [], [], [])
    starts, indices = np.arange(width, dtype=np.int32) * height, np.tile(np.arange(height, dtype=np.int32), width)
    ranges = np.zeros(width), np.full(width, np.inf)
    solver.addCols(width, -gains, *ranges, matrix.size, starts, indices, matrix.T.ravel())
    if start is not None:
        warm, status = highspy.HighsBasis(), highspy.HighsBasisStatus
        played_rows, played_columns = map(set, start)
        warm.row_status = [status.kUpper if row in played_rows else status.kBasic for row in range(height)]
        warm.col_status = [status.kBasic if column in played_columns else status.kLower for column in range(width)]
        warm.alien = False
        solver.setBasis(warm)
    solver.run()
    found, basic = solver.getBasis(), int(highspy.HighsBasisStatus.kBasic)
    rows = tuple(row for row, status in enumerate(map(int, found.row_status)) if status != basic)
    columns = tuple(column for column, status in enumerate(map(int, found.col_status)) if status == basic)
    return Basis(rows, columns) if len(rows) == len(columns) else Basis()


def _support_from_play(game: Array) -> Basis:
    """The strategies that look best after a short self-play by predictive regret matching."""
    centred = (game - game.mean()).astype(np.float32)
    payoffs, rounds = (centred, np.ascontiguousarray(-centred.T)), min(game.shape)
    regrets, sums = ([np.zeros(size, np.float32) for size in game.shape] for _ in range(2))
    strategies = [np.full(size, 1 / size, np.float32) for size in game.shape]
    for played in range(rounds):
        for player in (0, 1):
            gains = np.vecdot(payoffs[player], strategies[1 - player])
            gains -= gains @ strategies[player]
            regrets[player] = np.maximum(regrets[player] + gains, 0)
            predicted = np.maximum(regrets[player] + gains, 0)
            if (total := predicted.sum()) > 0:
                strategies[player] = predicted / total
            if 2 * played >= rounds:
                sums[player] += strategies[player]
    means, merits = [total / total.sum() for total in sums], []
    for player in (0, 1):
        # At an optimum, each strategy has a probability or a shortfall from the best response, and never both.
        gains = payoffs[player] @ means[1 - player]
        merits.append(means[player] * centred.std() - (gains.max() - gains))
    size = min(sum(int((merit > 0).sum()) for merit in merits) // 2, rounds)
    return Basis(*(tuple(np.argsort(-merit)[:size].tolist()) for merit in merits))
