"""What the tasks that play a sequence of rounds have in common."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import takewhile
from math import log
from random import Random
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..assignment import Assignment
from ..sandbox.host import Output
from .base import Bug, Mismatch, Task, deletions, shape_text, shown

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Array: TypeAlias = NDArray[np.float64]

#: Plain float64 weights, and their ratios, stay within exp(+-WIDEST), about 1e+-270: no style overflows or vanishes.
WIDEST = 620
#: Simplest first.
RATES = (0.5, 0.25, 0.75, 0.1, 0.9, 0.01, 0.99, 0.001, 0.999)
#: (experts, rounds): just past the sizes that get hard-coded.
CROWDS = ((7, 9), (9, 9), (11, 8), (13, 12), (17, 8), (21, 8), (33, 8), (51, 6), (65, 6), (101, 6), (131, 5), (259, 4))
THRONG = (1031, 4)
#: (rate, how far in ln an expert falls behind). Long runs use short binary fractions, which keep exact code fast.
FALLS = ((0.5, 5), (0.9, 9), (0.25, 12), (0.5, 25), (0.99, 20), (0.999, 45), (0.75, 60), (15 / 16, 290))
DEEPEST_FALL = (1 - 2**-10, 600)
LONGEST_FALL = 300


@dataclass(frozen=True)
class Run:
    epsilon: float
    #: Costs, payoffs, or advice as 0 and 1, with a row for each round.
    rows: tuple[tuple[float, ...], ...]
    outcomes: tuple[int, ...] = ()
    #: Whether the rule for ties is judged.
    ties: bool = False

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.epsilon, self.rows, self.outcomes))

    @property
    def experts(self) -> int:
        return len(self.rows[0])

    def only(self, rounds: Sequence[int]) -> "Run":
        outcomes = tuple(self.outcomes[turn] for turn in rounds) if self.outcomes else ()
        return replace(self, rows=tuple(self.rows[turn] for turn in rounds), outcomes=outcomes)


@dataclass(frozen=True)
class Answer:
    """An output is right if each number lies in its range, and is one of `among` where that is given."""

    value: Array
    low: Array
    high: Array
    among: Sequence[int] = ()

    def misses(self, output: Output) -> NDArray[np.bool_] | None:
        """Which numbers are wrong, or None if the shape is."""
        if len(output) != 1 or output[0].squeeze().shape != self.value.squeeze().shape:
            return None
        actual = output[0].reshape(self.value.shape)
        right = (self.low <= actual) & (actual <= self.high)
        if self.among:
            right &= (actual[..., None] == self.among).any(axis=-1)
        # The reference is never NaN. A bug's imitation is, where its weights leave the floats and styles differ.
        return ~(right | np.isnan(self.value))

    def accepts(self, output: Output) -> bool:
        misses = self.misses(output)
        return misses is not None and not misses.any()


class Playing(Task[Run]):
    #: What one round's result is called.
    result: str
    #: Simplest first.
    entries: tuple[float, ...]

    def __init__(self, assignment: Assignment) -> None:
        super().__init__(assignment)
        self.sign = 1 if self.rules.entries == "payoffs" else -1
        self._answers: dict[Run, Answer] = {}

    @abstractmethod
    def answer(self, run: Run) -> Answer:
        """From the exact reference."""

    @abstractmethod
    def estimate(self, run: Run) -> Answer:
        """The same in floats."""

    @abstractmethod
    def gains(self, run: Run) -> Array:
        """Payoffs, or minus the costs."""

    @abstractmethod
    def runs(self, part: str, chance: Random) -> Iterable[Run]: ...

    def factor(self, epsilon: float, gains: Any, form: str | None = None) -> Any:
        """The update in floats, for building inputs and imitating bugs. It judges nothing."""
        form = form or self.rules.update
        if form == "power":
            return (1 + self.sign * epsilon) ** (self.sign * gains)
        return np.exp(epsilon * gains) if form == "exponential" else 1 + epsilon * gains

    def rate(self, wanted: float) -> float:
        return self.rules.epsilon or min(wanted, self.rules.largest_epsilon)

    def falls(self, losing: float, winning: float) -> Iterator[tuple[float, int]]:
        """Rates, each with the number of rounds in which gains this far apart put an expert far behind."""
        for wanted, depth in (*FALLS, DEEPEST_FALL):
            epsilon = self.rate(wanted)
            step = log(self.factor(epsilon, winning) / self.factor(epsilon, losing))
            yield epsilon, min(int(depth / step), LONGEST_FALL)

    def inputs(self, part: str, chance: Random) -> Iterator[Run]:
        return map(self._within_floats, self.runs(part, chance))

    def _within_floats(self, run: Run) -> Run:
        logs = np.log(self.factor(run.epsilon, self.gains(run))).cumsum(axis=0)
        extreme = np.maximum(logs.max(axis=1), 0) - np.minimum(logs.min(axis=1), 0) > WIDEST
        return self.up_to(run, int(extreme.argmax())) if extreme.any() else run

    def prepare(self) -> None:
        self._answers = {case.given: self.answer(case.given) for case in self.cases}

    def values(self, given: Run) -> dict[str, Any]:
        return {"epsilon": given.epsilon, "beta": 1 - given.epsilon, "n": given.experts, "T": len(given.rows)}

    def allowance(self, given: Run) -> int:
        """Enough for exact code that starts again from round 1 in every round, or sums anew for every expert."""
        rounds = len(given.rows)
        return 1 + rounds // 25 + rounds**2 // 40_000 + given.experts**2 // 10_000

    def work(self, given: Run) -> int:
        return len(given.rows) * (given.experts + 3) // 80

    def check(self, given: Run, output: Output) -> Mismatch | None:
        return self._compare(self._answers.get(given) or self.answer(given), output)

    def screen(self, given: Run, output: Output) -> Mismatch | None:
        fair = len(given.rows) < 50 or self._within_floats(given) is given
        return self._compare(self.estimate(given), output) if fair else None

    def _compare(self, answer: Answer, output: Output) -> Mismatch | None:
        if (misses := answer.misses(output)) is None:
            expected, actual = shape_text(answer.value.shape), shape_text(output[0].shape)
            return Mismatch("the result has the wrong shape", expected, actual)
        if not misses.any():
            return None
        numbers = output[0].reshape(answer.value.shape)
        if not answer.value.shape:
            return Mismatch(f"the {self.code.returns} returned is wrong", shown(answer.value), shown(numbers))
        turn = int(np.argwhere(misses)[0][0])
        message = f"the {self.result} in round {turn + 1} is wrong"
        return Mismatch(message, shown(answer.value[turn]), shown(numbers[turn]), turn + 1)

    def bug(self, name: str, imitation: Any) -> Bug[Run]:
        """`imitation` gives the Answer that the bug would, on a run."""

        @lru_cache(maxsize=1024)
        def answer(run: Run) -> Answer:
            with np.errstate(all="ignore"):
                imitated: Answer = imitation(run)
            return imitated

        return Bug(name, lambda run, output: answer(run).accepts(output), lambda run: (answer(run).value,))

    def up_to(self, given: Run, rounds: int | None) -> Run:
        return given.only(range(rounds)) if rounds else given

    def size(self, given: Run) -> tuple[int, ...]:
        order = {entry: place for place, entry in enumerate(self.entries)}
        awkward = sum(order.get(entry, len(order)) for row in given.rows for entry in row)
        rate = RATES.index(given.epsilon) if given.epsilon in RATES else len(RATES)
        return len(given.rows), given.experts, rate, sum(given.outcomes), awkward

    @property
    def rates(self) -> list[float]:
        return list(dict.fromkeys(map(self.rate, RATES)))

    def smaller(self, given: Run) -> Iterator[Run]:
        for kept in deletions(range(given.experts)):
            yield replace(given, rows=tuple(tuple(row[expert] for expert in kept) for row in given.rows))
        yield from map(given.only, deletions(range(len(given.rows))))
        for epsilon in self.rates:
            yield replace(given, epsilon=epsilon)
        if len(given.rows) > 20:
            return
        for turn, row in enumerate(given.rows):
            for simpler in self._simpler_rows(row):
                yield replace(given, rows=(*given.rows[:turn], simpler, *given.rows[turn + 1 :]))

    def _simpler_rows(self, row: tuple[float, ...]) -> Iterator[tuple[float, ...]]:
        blank = self.entries[0]
        yield (blank,) * len(row)
        for kept in map(set, deletions([at for at, entry in enumerate(row) if entry != blank])):
            yield tuple(entry if at in kept else blank for at, entry in enumerate(row))
        for at, entry in enumerate(row):
            for simpler in takewhile(entry.__ne__, self.entries):
                yield (*row[:at], simpler, *row[at + 1 :])

    def no_larger(self, given: Run) -> "SearchStrategy[Run]":
        from hypothesis import strategies as st

        def run(epsilon: float, rounds: list[tuple[tuple[float, ...], int]]) -> Run:
            rows, outcomes = zip(*rounds, strict=True)
            return Run(epsilon, rows, outcomes if given.outcomes else (), given.ties)

        def among(experts: int) -> "SearchStrategy[Run]":
            row = st.tuples(*[st.sampled_from(self.entries)] * experts)
            rounds = st.lists(st.tuples(row, st.integers(0, 1)), min_size=1, max_size=min(len(given.rows), 8))
            return st.builds(run, st.sampled_from(self.rates), rounds)

        return st.one_of([among(experts) for experts in range(1, min(given.experts, 5) + 1)])
