"""Which searches each effort makes, and how much work each gets."""

from collections.abc import Iterator

import numpy as np

from ...proofs.certificates import Example
from .evolution import search
from .problems import OutOfTime, Problem
from .runs import PhasedRuns, ShortRuns
from .spaces import Space

#: Work that takes about a millisecond.
MS = 1_000_000


def first_found(problem: Problem, *efforts: int) -> Example | None:
    plan = {"none": _points, "game": _games}.get(problem.statement.about, _runs)
    try:
        with np.errstate(all="ignore"):
            return next((found for effort in efforts for found in plan(problem, effort) if found), None)
    except OutOfTime:
        problem.undefined = None
        return None


def _points(problem: Problem, effort: int) -> Iterator[Example | None]:
    for seed, (reach, longest, drawn, work) in enumerate(
        [
            [(8, 12, 1500, 8)],
            [(5, 40, 4000, 100), (40, 300, 4000, 100)],
            [(3, 20, 8000, 600), (12, 100, 8000, 600), (300, 4000, 1000, 600)],
        ][effort]
    ):
        space = Space(problem, longest=longest)
        space.reach = reach
        yield search(space, drawn=drawn, work=work * MS, seed=10 * effort + seed)


def _games(problem: Problem, effort: int) -> Iterator[Example | None]:
    from .games import GameSpace

    games, drawn, work = [(11, 500, 10), (100, 3000, 400), (400, 6000, 2000)][effort]
    yield search(GameSpace(problem, games), drawn=drawn, work=work * MS, seed=effort)


def _runs(problem: Problem, effort: int) -> Iterator[Example | None]:
    if effort == 0:
        yield search(ShortRuns(problem, 3, 3, 4), drawn=700, work=12 * MS)
    elif effort == 1:
        yield search(ShortRuns(problem, 4, 4, 100), drawn=3000, work=300 * MS, seed=1)
        yield search(PhasedRuns(problem, 200, 10**4), drawn=1000, work=600 * MS, seed=1)
    else:
        yield search(PhasedRuns(problem, 600, 10**6), drawn=2000, work=2500 * MS, seed=2)
        yield search(ShortRuns(problem, 8, 6, 1000), drawn=6000, work=1500 * MS, seed=2)
