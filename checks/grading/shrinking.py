"""From a failing input to the simplest one that fails: cut it down, then let hypothesis look for a simpler one."""

import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from random import Random
from typing import Generic

from .tasks.base import Input, Mismatch, Task

#: Work, not time, bounds the search, so that it repeats. A try costs more on a larger input.
BUDGET = 1000

_one_search = threading.Lock()


class GiveUp(Exception):
    """Raised by a test that can answer no more."""


def shrink(
    task: Task[Input], failing: Sequence[Input], fails: Callable[[Input], Mismatch | None], examples: int
) -> Input:
    """`failing` are places to start from, and `examples` is how many other inputs hypothesis tries."""
    shrinker = _Shrinker(task, fails)
    best = min((shrinker.cut_down(shrinker.failure(given) or given) for given in failing), key=task.size)
    if shrinker.spent >= BUDGET:
        return best
    size = task.size(best)

    def is_simpler(given: Input) -> bool:
        found = shrinker.failure(given) if task.size(given)[0] <= size[0] else None
        return found is not None and task.size(found) < size

    found = _search(task, best, is_simpler, examples)
    return best if found is None else shrinker.cut_down(shrinker.failure(found) or best)


class _Shrinker(Generic[Input]):
    def __init__(self, task: Task[Input], fails: Callable[[Input], Mismatch | None]) -> None:
        self.task, self.fails, self.spent = task, fails, 0
        self.known: dict[Input, Input | None] = {}

    def failure(self, given: Input) -> Input | None:
        """None if the input passes; otherwise the input, up to its first wrong round if that fails too."""
        if given not in self.known:
            self.known[given] = None
            try:
                if self.spent < BUDGET and (mismatch := self._paid_for(given)):
                    self.known[given] = given
                    # Code that looks at the number of rounds can pass on the shorter input.
                    self.known[given] = self.failure(self.task.up_to(given, mismatch.round)) or given
            except GiveUp:
                self.spent = BUDGET
        return self.known[given]

    def _paid_for(self, given: Input) -> Mismatch | None:
        self.spent += 1 + self.task.work(given)
        return self.fails(given)

    def cut_down(self, best: Input) -> Input:
        steps = self.task.smaller(best)
        while self.spent < BUDGET and (given := next(steps, None)) is not None:
            if (found := self.failure(given)) is not None and self.task.size(found) < self.task.size(best):
                best, steps = found, self.task.smaller(found)
        return best


def _search(task: Task[Input], bound: Input, is_simpler: Callable[[Input], bool], examples: int) -> Input | None:
    with _one_search:
        _keep_files_away()
        from hypothesis import HealthCheck, Phase, Verbosity, find, settings
        from hypothesis.errors import NoSuchExample

        options = settings(
            max_examples=examples,
            database=None,
            deadline=None,
            phases=(Phase.generate, Phase.shrink),
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        with suppress(NoSuchExample):
            return find(task.no_larger(bound), is_simpler, settings=options, random=Random(0))
    return None


@cache
def _keep_files_away() -> tempfile.TemporaryDirectory[str]:
    """hypothesis would otherwise leave a cache in the current folder."""
    from hypothesis.configuration import set_hypothesis_home_dir

    folder = tempfile.TemporaryDirectory(prefix="regretproof-")
    set_hypothesis_home_dir(folder.name)
    return folder
