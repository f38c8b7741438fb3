"""`audit`: every step of some proof files or notes, judged in order."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...proofs.certificates import Example
from ...proofs.citing import inference
from ...proofs.kernel.statements import Statement
from ...proofs.kernel.terms import le
from ...proofs.language.documents import Document, Step, at, read_proof
from ...proofs.language.scope import BASES
from ...proofs.lectures import bundled
from ..counterexamples import witness
from .assumptions import caveats
from .claims import bases_of, confirmed, result_fields, saved
from .deciding import Clock
from .derivations import derivation
from .given_run import GivenRun
from .results import Audit, StepResult
from .steps import Judgement, judge

Location = str | os.PathLike[str]
NOTES = (".tex", ".ltx", ".md", ".markdown", ".qmd", ".rmd")


@dataclass(frozen=True)
class _Options:
    run: GivenRun | None
    checks: bool
    timeout: float | None


def audit(
    *paths: Location | Iterable[Location],
    on: Location | None = None,
    epsilon: Any = None,
    certificates: Location | None = None,
    html: Location | None = None,
    checks: bool = True,
    thorough: bool = False,
    timeout: float | None = None,
    progress: Callable[[int, int, str], None] | None = None,
) -> Audit:
    """Judge each step of these files; with none, of the bundled lectures and theorems.

    `on` is a run to evaluate every step on. `progress` is told the steps done, their number, and the next one's name.
    """
    Clock.started(timeout)
    files = [Path(path) for given in paths for path in ([given] if isinstance(given, str | os.PathLike) else given)]
    documents = [read_document(path) for path in dict.fromkeys(files or bundled())]
    options = _Options(None if on is None else GivenRun(Path(on), epsilon), checks, timeout)
    for document in documents:
        _check_input(document)
    steps: list[StepResult] = []
    count, taken = sum(len(document.steps) for document in documents), set[str]()
    for document in documents:
        auditor = _Auditor(options)
        for step in document.steps.values():
            if progress is not None:
                progress(len(steps), count, step.name)
            stem = _unused_name(f"{Path(document.file).stem}-{step.name}", taken)
            with at(step.place):
                steps.append(auditor.result(step, None if certificates is None else Path(certificates, f"{stem}.json")))
    if options.run is not None:
        options.run.require_use()
    report = Audit(
        steps,
        next((step.name for step in steps if step.is_broken and step.expect is None), None),
        {document.file: document.title for document in documents},
        [skipped for document in documents for skipped in document.skipped],
        _minimax_checks(thorough) if checks and not files else [],
    )
    if html is not None:
        from ...reference.files.output import write_whole
        from ..reports.html import html_report

        write_whole(html, html_report(report))
    return report


def read_document(path: Path) -> Document:
    if path.suffix.lower() not in NOTES:
        return read_proof(path)
    from ...proofs.language.notes import read_notes

    return read_notes(path)


def _minimax_checks(thorough: bool) -> list[Any]:
    from ..smt.minimax import minimax_checks

    return minimax_checks(thorough)


def _check_input(document: Document) -> None:
    """Bad input is reported before any searching starts, and at the line that has it."""
    for place, scope in document.settings:
        if not scope.supposing:
            assumed = tuple(formula for reading in scope.assumptions for formula in reading("e"))
            if not any("/" in name for formula in assumed for name in formula.free - set(scope.theory.symbols)):
                with at(place):
                    caveats(Statement((le(0, 0),), assumed, scope.integers, scope.about))
    for step in document.steps.values():
        with at(step.place):
            inference(step, "e", step.cites or ())


def _unused_name(text: str, taken: set[str]) -> str:
    """A file name that no other step has, even where case does not count."""
    stem = name = re.sub(r"[^\w-]+", "_", text)[:150]
    while name.lower() in taken:
        name = f"{stem}-{len(taken)}" if name == stem else f"{name}_"
    taken.add(name.lower())
    return name


class _Auditor:
    def __init__(self, options: _Options) -> None:
        self.options = options
        self.judged: dict[str, dict[Step, Judgement]] = {base: {} for base in BASES}
        self.results: dict[Step, StepResult] = {}

    def result(self, step: Step, path: Path | None) -> StepResult:
        options, cited = self.options, list(_cited(step))
        clock = Clock.started(options.timeout)
        differs = any(self.judged["e"][other] is not self.judged["2"][other] for other in cited)
        bases = BASES if differs else bases_of(step.statement, lambda base: inference(step, base, step.cites or ()).statement)
        each = {base: judge(step, base, self.judged[base], clock) for base in bases}
        for base in BASES:
            self.judged[base][step] = each.get(base, each["e"])
        for judgement in each.values():
            decision = judgement.decision
            if options.checks and decision.verdict == "proved" and not step.scope.supposing:
                decision.checks = confirmed(decision, clock)
        answers = {judgement.follows for judgement in each.values()}
        shown = min(each.values(), key=lambda judgement: judgement.follows is not False)
        fields = result_fields({base: judgement.decision for base, judgement in each.items()}, path, options.timeout)
        if len(answers) > 1:
            fields["notes"] = [*fields["notes"], "Whether it follows depends on the base of `log`; say `log e` or `log 2`."]
        evidence = shown.follows_evidence if len(answers) == 1 else None
        rests_on = {name for other in cited for name in self.results[other].inherits}
        rests_on |= {other.name for other in cited if self.results[other].is_broken}
        self.results[step] = result = StepResult(
            **fields,
            file=step.place.file,
            line=step.place.line,
            name=step.name,
            text=step.text,
            remark=step.remark,
            cites=None if step.cites is None else [citation.name for citation in step.cites],
            follows=shown.follows if len(answers) == 1 else None,
            countermodel=witness(evidence) if isinstance(evidence, Example) else None,
            follows_certificate=saved(evidence, path and path.with_suffix(".follows.json")),
            follows_evidence=evidence,
            inherits=[other.name for other in self.results if other.name in rests_on] if rests_on else [],
            expect=step.expect,
            derivation=derivation(shown.inference, clock) if shown.follows and shown.inference and fields["verdict"] == "proved" else [],
            on=options.run and options.run.sides(fields["statement"]),
            own=step.own,
        )
        return result


def _cited(step: Step) -> Iterator[Step]:
    return (citation.step for citation in step.cites or () if citation.step is not None)
