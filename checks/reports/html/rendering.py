"""What the templates need. They escape everything that is not already markup."""

import os
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ....proofs.certificates import Example, Proof
from ....proofs.explaining import explain
from ....proofs.kernel.printing import show
from ....proofs.kernel.terms import Term
from ....proofs.language.scope import Scope
from ....proofs.lectures import is_bundled
from ....reference.errors import BadInput
from ...audit.results import Audit, Result, StepResult
from ...properties.ranges import is_about_numbers
from ..terminal import number
from . import graph, plots
from .mathml import typeset

MOST_ROWS, MOST_COLUMNS, MOST_PROOF_LINES = 60, 40, 80


def html_report(audit: Audit) -> str:
    return _templates().get_template("page.jinja").render(audit=audit, files=_files(audit))


def fragment(result: Audit | Result) -> str:
    context = {"audit": result, "files": _files(result)} if isinstance(result, Audit) else {"result": result}
    return _templates().get_template("fragment.jinja").render(context)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"typeset": typeset, "number": number, "tone": _tone, "file_name": _file_name}
    environment.globals |= {"graph": graph, "plots": plots, "Counter": Counter}
    environment.globals |= {"typeset_text": _typeset_text, "table_of": _table_of, "proof_of": _proof_of}
    return environment


def _files(audit: Audit) -> list[tuple[str, list[tuple[int, StepResult]]]]:
    """Each audited file's title and numbered steps. The steps of an \\input file stay with those around them."""
    files: list[tuple[str, list[tuple[int, StepResult]]]] = []
    titles = dict(audit.titles)
    for position, step in enumerate(audit.steps):
        if step.file in titles or not files:
            file = step.file if step.file in titles else next(iter(titles), step.file)
            files.append((titles.pop(file, "") or _file_name(file), []))
        files[-1][1].append((position, step))
    return files


def _file_name(file: str) -> str:
    return os.path.basename(file) if is_bundled(file) else file


def _tone(result: Result) -> str:
    """A true step with a wrong reason is a gap."""
    is_gap = isinstance(result, StepResult) and result.verdict == "proved" and result.follows is False
    return "gap" if is_gap else result.verdict


def _typeset_text(text: str, about: str | None) -> Markup:
    try:
        return typeset(Scope().speaking_about(about or "none").comparisons(text)("e"))
    except BadInput:
        return Markup("<code>{}</code>").format(text)


def _entry(term: Term) -> str:
    return number(Fraction(term.value)) if term.op == "num" else show(term)


def _span(first: int, count: int) -> str:
    return str(first) if count == 1 else f"{first}–{first + count - 1}"


def _table_of(example: Example) -> dict[str, Any]:
    """The values, and the run or the game if it matters. Like rounds and like experts are shown once."""
    statement, model, evaluation = example.statement, example.model, example.evaluation
    shown = {name for name in model.values if name != "best" or name in statement.free}
    if is_about_numbers(statement):
        return {"scalars": {name: _entry(model.values[name]) for name in sorted(shown & statement.free)}, "rows": []}
    sizes = {name: evaluation.values[name] for name in ("n", "T") if model.counts}
    totals = {name: evaluation.value(term) for name, term in statement.theory.totals.items() if name in ("M", "m")}
    values = sizes | {name: model.values[name] for name in sorted(shown)} | totals
    scalars = {name: _entry(value) for name, value in values.items()}
    for name, vector in model.vectors.items():
        scalars |= {name[:-2]: f"({', '.join(map(_entry, vector))})"} if name in statement.free else {}
    counts = model.counts or [1] * len(model.table[0])
    columns = list(map(_span, evaluation.starts or range(1, len(counts) + 1), counts))
    mistakes = evaluation.vectors.get("mistake/1", ())

    def cells(time: int) -> tuple[Sequence[str], str, int | None]:
        weights = f"weights {', '.join(map(_entry, model.weights[time][:MOST_COLUMNS]))}" if model.weights else ""
        errs = "WM errs" if mistakes and mistakes[time].value else ""
        entries = [_entry(entry) for entry in model.table[time][:MOST_COLUMNS]]
        return entries, "; ".join(filter(None, (errs, weights))), time if statement.about == "game" else None

    blocks = [(key, list(times)) for key, times in groupby(range(len(model.table)), cells)]
    rows = [(_span(times[0] + 1, len(times)), entries, remark) for (entries, remark, _), times in blocks]
    is_cut = len(rows) > MOST_ROWS or len(columns) > MOST_COLUMNS
    return {"scalars": scalars, "columns": columns[:MOST_COLUMNS], "rows": rows[:MOST_ROWS], "is_cut": is_cut}


def _proof_of(result: Result) -> dict[str, Any] | None:
    """From what a step cites, if it follows from that."""
    proof = getattr(result, "follows_evidence", None)
    proof = proof if isinstance(proof, Proof) else result.evidence
    if not isinstance(proof, Proof) or result.verdict != "proved":
        return None
    remarks = list(explain(proof.statement, proof.theorems))
    return {"lines": remarks[-MOST_PROOF_LINES:], "count": len(remarks)}
