"""One submission's code, marked: the score of each part, the bug by name, and the simplest input that shows it."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from ...reference.errors import BadInput
from ...reference.numbers import exact
from .results import Graded, Part, expression, points
from .sandbox.host import Fault, Output, Process, Sandbox
from .shrinking import GiveUp, shrink
from .sources import Program, program
from .submissions import Submission
from .tasks.base import Bug, Case, Mismatch, Task, counted

#: How many inputs hypothesis tries, beyond those cut down from a failing one.
EXAMPLES = 30
#: Code that hangs or crashes on one of these parts is not waited for again.
EASIEST = ("first-round", "basics", "square")

_FAULTS = {
    "syntax": "syntax error",
    "missing": "the function or class is missing",
    "timeout": "endless loop, or far too slow",
    "memory": "uses too much memory",
    "crash": "ends its own process",
    "unreadable": "does not return the numbers asked for",
}


@dataclass(frozen=True)
class Attempt:
    case: Case[Any]
    result: Output | Fault
    #: None if the result is right.
    failure: Mismatch | Fault | None


class Marker:
    """Shared by the threads of a batch."""

    def __init__(self, task: Task[Any]) -> None:
        self.task = task
        self._simplest: dict[tuple[str, Any], Any] = {}

    def mark(self, submission: Submission, sandbox: Sandbox) -> Graded:
        try:
            code = program(submission, self.task.code)
        except BadInput as error:
            parts = [Part(name, None, points(worth), "not run") for name, worth in self.task.assignment.points.items()]
            return Graded.of(
                submission.file, submission.students, parts, diagnosis="no readable code", review=(str(error),)
            )
        with closing(_Marking(self, code, sandbox)) as marking:
            return marking.result(submission)

    def simplest_for(self, name: str, imitate: Callable[[Any], Output], starts: tuple[Any, ...]) -> Any:
        """A class repeats its bugs, so each is shrunk once, on its imitation, and with more care."""
        if (name, starts) not in self._simplest:
            found = shrink(self.task, starts, lambda given: self.task.screen(given, imitate(given)), 2 * EXAMPLES)
            self._simplest[name, starts] = found
        return self._simplest[name, starts]


class _Marking:
    def __init__(self, marker: Marker, code: Program, sandbox: Sandbox) -> None:
        self.marker, self.task, self.code, self.sandbox = marker, marker.task, code, sandbox
        limits = self.task.assignment.limits
        shape = asdict(self.task.code) | {"pair": self.task.pair}
        self.job = {"cells": code.cells, "helpers": code.helpers, "shape": shape, "seconds": limits.seconds}
        self.deadline = time.monotonic() + limits.total_seconds
        self.process = Process(sandbox, self.job, self.deadline)

    def close(self) -> None:
        self.process.close()

    def _restart(self) -> None:
        self.process.close()
        self.process = Process(self.sandbox, self.job, self.deadline)

    def _attempts(self, cases: Sequence[Case[Any]]) -> Iterator[Attempt]:
        results = self.process.run([case.call for case in cases], [case.seconds for case in cases])
        for case, result in zip(cases, results, strict=False):
            yield Attempt(case, result, result if isinstance(result, Fault) else self.task.check(case.given, result))

    def _try(self, like: Case[Any], given: Any, *, fresh: bool = False) -> Attempt:
        if fresh or self.process.fault:
            self._restart()
        return next(self._attempts([self.task.case(like.part, given, like.seed)]))

    def result(self, submission: Submission) -> Graded:
        unloaded, skipped = self.process.fault, self.process.skipped
        attempts = [] if unloaded else self._run_all()
        failed = [attempt for attempt in attempts if attempt.failure]
        faults = [unloaded] if unloaded else [each.failure for each in failed if isinstance(each.failure, Fault)]
        notes = [f"This top-level code failed and was passed over. {fault}" for fault in skipped if fault != unloaded]
        review, found = list(self.code.review), {}
        if unloaded:
            found, notes = {"diagnosis": _name(unloaded)}, [str(unloaded), *notes]
            review += [unloaded.message] * (unloaded.kind == "missing")
        elif failed:
            found = self._explain(attempts, failed)
            slow = [each for each in failed if isinstance(each.failure, Fault) and each.failure.kind == "timeout"]
            review += ["it ran out of time on some inputs only"] * bool(slow and len(failed) < len(attempts) / 2)
        # A library that this machine lacks says nothing about the student's work.
        stalled = any(fault.error in ("NameError", "ModuleNotFoundError") or fault is unloaded for fault in faults)
        lacking = sorted({fault.library for fault in (*faults, *skipped) if stalled and fault.library})
        if "regretproof" in lacking:
            found["diagnosis"], lacking = "imports the reference", []
        elif lacking:
            review.append(f"it imports {', '.join(lacking)}, not installed here; install that and grade again")
            found["diagnosis"] = "needs a library that is not installed"
        parts = self._parts(attempts, undecided=bool(lacking))
        return Graded.of(self.code.file, submission.students, parts, review=tuple(review), notes=tuple(notes), **found)

    def _run_all(self) -> list[Attempt]:
        attempts: list[Attempt] = []
        for _, cases in groupby(self.task.cases, lambda case: case.part):
            if self.process.fault:
                if attempts[-1].case.part in EASIEST or time.monotonic() > self.deadline:
                    break
                self._restart()
            attempts += self._attempts(list(cases))
        return attempts

    def _parts(self, attempts: Sequence[Attempt], *, undecided: bool) -> Iterator[Part]:
        for name, worth in self.task.assignment.points.items():
            inputs = sum(case.part == name for case in self.task.cases)
            own = [attempt for attempt in attempts if attempt.case.part == name]
            right = sum(attempt.failure is None for attempt in own)
            comment = f"{right} of {counted(inputs, 'input')} right" if own else "not run"
            comment += "; stopped there" * (0 < len(own) < inputs)
            yield Part(name, points(worth) if right == inputs else None if undecided else 0, points(worth), comment)

    def _explain(self, attempts: Sequence[Attempt], failed: Sequence[Attempt]) -> dict[str, Any]:
        task, ranked = self.task, sorted(failed, key=self._simplicity)
        first, starts = ranked[0], tuple(attempt.case.given for attempt in ranked[:3])
        if isinstance(first.failure, Fault) and first.failure.fatal:
            return self._finding(_name(first.failure), first)
        if bug := self._matching_bug(attempts, ranked):
            simplest = self.marker.simplest_for(bug.name, bug.imitate, starts) if bug.imitate else self._shrunk(first)
            shown = self._try(first.case, simplest)
            if shown.failure and not isinstance(shown.result, Fault) and bug.explains(simplest, shown.result):
                return self._finding(bug.name, shown)
        alone = self._try(first.case, first.case.given, fresh=True)
        if not all(_same(alone.result, later.result) for later in (first, self._try(first.case, first.case.given))):
            note = "the answer to this input depends on the calls before it"
            return self._finding("keeps state from one call to the next", first, note)
        name = _name(first.failure) if isinstance(first.failure, Fault) else None
        if name is None and not task.pair and self._is_random(first):
            name = "its answers depend on random numbers"
        shown = self._try(first.case, self._shrunk(first), fresh=True)
        return self._finding(name, shown if shown.failure else first)

    def _simplicity(self, attempt: Attempt) -> tuple[int, ...]:
        turn = attempt.failure.round if isinstance(attempt.failure, Mismatch) else None
        given = self.task.up_to(attempt.case.given, turn)
        work, cut_from_long = self.task.work(given), self.task.work(attempt.case.given) > 3
        # A failure on a tie would seem to blame the rule for ties.
        return attempt.case.part == "ties", work, cut_from_long, *(self.task.size(given) if work < 10 else ())

    def _matching_bug(self, attempts: Sequence[Attempt], failed: Sequence[Attempt]) -> Bug[Any] | None:
        """The first known bug that explains every output. Small failures rule most of them out at once."""
        order = [*failed, *(attempt for attempt in attempts if not attempt.failure)]
        outputs = [(each.case.given, each.result) for each in order if not isinstance(each.result, Fault)]
        if len(outputs) < len(self.task.cases):
            return None
        return next((bug for bug in self.task.bugs if all(bug.explains(*output) for output in outputs)), None)

    def _is_random(self, attempt: Attempt) -> bool:
        others = [self.task.case(attempt.case.part, attempt.case.given, seed) for seed in range(12)]
        return any(not _same(other.result, attempt.result) for other in list(self._attempts(others)))

    def _shrunk(self, like: Attempt) -> Any:
        def fails(given: Any) -> Mismatch | None:
            case = self.task.case(like.case.part, given, like.case.seed)
            result = next(self.process.run([case.call], [case.seconds]))
            if self.process.fault:
                raise GiveUp
            failure = result if isinstance(result, Fault) else self.task.screen(given, result)
            if _kind(failure) != _kind(like.failure):
                return None
            return Mismatch(str(failure)) if isinstance(failure, Fault) else failure

        if self.process.fault:
            self._restart()
        return shrink(self.task, [like.case.given], fails, EXAMPLES)

    def _finding(self, name: str | None, attempt: Attempt, note: str = "") -> dict[str, Any]:
        code, failure, values = self.task.code, attempt.failure, self.task.values(attempt.case.given)
        described = failure if isinstance(failure, Mismatch) else Mismatch(str(failure))
        described = replace(described, message="; ".join(filter(None, (described.message, note))))
        call = f"{code.name}({', '.join(expression(values[argument]) for argument in code.arguments)})"
        given = {key: value for key, value in values.items() if isinstance(value, list) or key in code.arguments}
        example = {key: _exactly(value) for key, value in given.items()} | {"call": call, **asdict(described)}
        if isinstance(failure, Fault) and failure.printed:
            example["printed"] = failure.printed
        return {"diagnosis": name, "counterexample": example}


def _name(fault: Fault) -> str:
    if fault.message.startswith("returned None"):
        return "prints its result instead of returning it" if fault.printed else "returns None"
    named = {"SystemExit": "calls exit()", "EOFError": "calls input()"}
    return _FAULTS.get(fault.kind) or named.get(fault.error) or f"raises {fault.error[:60]}"


def _kind(failure: Mismatch | Fault | None) -> object:
    return (failure.kind, failure.error, failure.place) if isinstance(failure, Fault) else type(failure)


def _same(one: Output | Fault, other: Output | Fault) -> bool:
    if isinstance(one, Fault) or isinstance(other, Fault):
        return isinstance(one, Fault) and isinstance(other, Fault) and _kind(one) == _kind(other)
    return len(one) == len(other) and all(
        left.shape == right.shape and np.allclose(left, right, rtol=0, atol=1e-12, equal_nan=True)
        for left, right in zip(one, other, strict=True)
    )


def _exactly(value: Any) -> Any:
    if isinstance(value, list):
        return [_exactly(item) for item in value]
    return exact(value) if isinstance(value, float) else value
