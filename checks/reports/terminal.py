"""Results in the terminal. Whatever a user wrote is printed as text, and never read as markup."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ...proofs.certificates import Example, Proof
from ...proofs.explaining import explain
from ...proofs.kernel.printing import show
from ...proofs.kernel.rules import Theorem
from ...proofs.kernel.statements import Statement
from ...proofs.kernel.terms import Term
from ...proofs.lectures import is_bundled
from ...reference.numbers import Enclosure, decimal_text
from ..audit.results import FAILS, HOLDS, Audit, Result, Sides, StepResult

STYLES = {
    "proved": "green",
    "refuted": "red",
    "ambiguous": "magenta",
    "undefined": "red",
    "bounded": "yellow",
    "unknown": "yellow",
}
MOST_ROUNDS, MOST_COLUMNS = 16, 14
_TABLES = ("advice", "costs", "payoffs", "matrix", "groups", "outcomes", "weights", "mistakes")
_INDENT = 12


def console() -> Console:
    out = Console(markup=False, highlight=False, emoji=False)
    # A pipe or a log has no width, and a formula is easier to search for on one line.
    return (
        out
        if out.is_terminal or "COLUMNS" in os.environ
        else Console(markup=False, highlight=False, emoji=False, width=10_000)
    )


def _print(out: Console, item: RenderableType, indent: int = _INDENT) -> None:
    for line in out.render_lines(Padding(item, (0, 0, 0, indent), expand=False), pad=False):
        text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
        text.rstrip()
        out.print(text, soft_wrap=True)


def _plain(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def number(value: Any) -> str:
    if isinstance(value, Enclosure):
        return f"{decimal_text((value.lower + value.upper) / 2, 8)}..."
    if isinstance(value, Fraction) and value.numerator.bit_length() + value.denominator.bit_length() > 100:
        return f"{decimal_text(value, 8)}..."
    return str(value)


def _approximately(value: Any) -> str:
    return (
        f"{decimal_text(value, 8)}..." if isinstance(value, Fraction) and value.denominator > 10**4 else number(value)
    )


def _sides(found: Sides) -> str:
    place = "".join(f"{name} = {value}, " for name, value in found.at.items())
    left, right, slack = map(_approximately, (found.left, found.right, found.slack))
    return f"{place}left side {left}, right side {right}, slack {slack}"


def _run_table(example: Example) -> Iterator[RenderableType]:
    model, about = example.model, example.statement.about
    mistakes = example.evaluation.vectors.get("mistake/1", ())
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim", padding=(0, 1, 0, 0))
    counts = list(model.counts) or [1] * len(model.table[0])
    firsts = example.evaluation.starts or range(1, len(counts) + 1)
    names = [
        str(first) if count == 1 else f"{first}-{first + count - 1}"
        for first, count in zip(firsts, counts, strict=True)
    ]
    extra = [*(["WM"] if mistakes else []), *(["weights after it"] if model.weights else [])]
    cut = ["..."] * (len(names) > MOST_COLUMNS)
    for title in ("row" if about == "game" else "round", *names[:MOST_COLUMNS], *cut, *extra):
        table.add_column(title, justify="left" if title in extra else "right")
    blocks: list[list[Any]] = []
    for time, row in enumerate(model.table, 1):
        cells = [".x"[int(entry.value)] if about == "wm" else _entry(entry) for entry in row[:MOST_COLUMNS]] + cut
        cells += [("errs" if mistakes[time - 1].value else "right")] if mistakes else []
        cells += [", ".join(map(_entry, model.weights[time - 1]))] if model.weights else []
        if blocks and blocks[-1][2] == cells and about != "game":
            blocks[-1][1] = time
        else:
            blocks.append([time, time, cells])
    for first, last, cells in blocks[:MOST_ROUNDS]:
        table.add_row(str(first) if first == last else f"{first}-{last}", *cells)
    what = {"wm": "x marks the experts who are wrong", "mwu": "each expert's payoff", "game": "the matrix"}
    yield Text(what.get(about, "each expert's cost") + ":", style="dim")
    yield table
    if len(blocks) > MOST_ROUNDS or cut:
        yield Text("The whole run is in the JSON output and in the certificate.", style="dim")


def _entry(term: Term) -> str:
    return _approximately(Fraction(term.value)) if term.op == "num" else show(term)


def _model(example: Example, witness: Mapping[str, Any], lead: str) -> Iterator[RenderableType]:
    values = {name: value for name, value in witness.items() if name not in _TABLES}
    evaluation = example.evaluation
    sizes = {name: evaluation.values[name].value for name in ("n", "T") if example.model.counts}
    totals = [name for name in ("M", "m") if example.statement.about == "wm"]
    values = sizes | values | {name: evaluation.value(example.statement.theory.totals[name]).value for name in totals}
    shown = (
        f"{name} = " + (f"({', '.join(map(number, v))})" if isinstance(v, list) else number(v))
        for name, v in values.items()
    )
    if values or not example.model.table:
        yield Text(f"{lead} " + (", ".join(shown) or "these constants"))
    if example.model.table and not all(
        name in ("epsilon",) or name not in example.statement.theory.symbols for name in example.statement.free
    ):
        yield from _run_table(example)


def _details(result: Result, scopes: dict[str, int] | None = None) -> Iterator[RenderableType]:
    """`scopes` numbers the scopes of z3's checks, which are long and recur, for a list at the end."""
    if result.readings:
        for base, reading in result.readings.items():
            yield Text.assemble(
                f"with log as {'ln' if base == 'e' else 'log2'}: ", (reading.verdict, STYLES[reading.verdict])
            )
    if isinstance(result.evidence, Example) and result.witness is not None:
        yield from _model(result.evidence, result.witness, f"{result.claim} fails at" if result.readings else "at")
        yield from (Text(_sides(found)) for found in result.sides)
    yield from (Text(note, style="yellow") for note in result.notes)
    repairs: Any = result.repairs
    for repair in repairs:
        yield Text.assemble(("repair: ", "green"), f"{repair.claim}   ({repair.change})")
    checks = []
    for check in result.checks:
        is_footnote = scopes is not None and check.tool == "z3" and check.outcome == "passed"
        scope = (
            f" [{scopes.setdefault(check.scope, len(scopes) + 1)}]"
            if scopes is not None and is_footnote
            else f": {check.scope}"
        )
        checks.append(f"{check.tool} {check.outcome}{scope}")
    if checks:
        yield Text(
            "; ".join(checks), style="red" if any(check.outcome == "failed" for check in result.checks) else "dim"
        )


def _explained(statement: Statement, theorems: Sequence[Theorem]) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(justify="right")
    table.add_column()
    for remark in explain(statement, theorems):
        table.add_row(f"({remark.number})", Text.assemble(remark.formula, (f"   {remark.reason}", "dim")))
    return table


def print_explanation(statement: Statement, theorems: Sequence[Theorem]) -> None:
    _print(console(), _explained(statement, theorems), 2)


def _headline(out: Console, verdict: str, style: str, text: Text) -> None:
    row = Table.grid()
    row.add_column(width=_INDENT)
    row.add_column(overflow="fold")
    row.add_row(Text(verdict, style=f"bold {style}"), text)
    _print(out, row, 0)


def print_result(result: Result, *, explained: bool = False) -> None:
    out = console()
    _headline(out, result.verdict, STYLES[result.verdict], Text(result.claim))
    setting = (
        [f"about {result.about}" + (f", with the update {result.update}" if result.update else "")]
        if result.about
        else []
    )
    setting += [f"assuming {', '.join(result.assume)}"] if result.assume else []
    setting += [f"for integer {', '.join(result.integers)}"] if result.integers else []
    for item in (*([Text("; ".join(setting))] if setting else []), *_details(result)):
        _print(out, item)
    if explained and isinstance(result.evidence, Proof):
        print_explanation(result.statement, result.evidence.theorems)
    if result.certificate:
        _print(out, Text(f"certificate: {result.certificate}", style="dim"))


def _place(file: str, line: int) -> str:
    return f"{_plain(os.path.basename(file) if is_bundled(file) else file)}:{line}:"


def _finding(step: StepResult) -> str:
    if step.expect is not None and not step.meets_expectation:
        return (
            f"is {step.verdict}"
            + (" and does not follow" if step.follows is False else "")
            + f", but expects {step.expect}"
        )
    if step.verdict == "proved":
        return (
            "is true, but "
            + ("does not follow from" if step.follows is False else "was not shown to follow from")
            + f" {', '.join(step.cites or ())}"
        )
    return f"is {step.verdict}" + (
        f"; it inherits the error of {', '.join(step.inherits)}" if step.inherits and step.follows else ""
    )


def _print_step(out: Console, step: StepResult, scopes: dict[str, int], explained: bool) -> None:
    is_gap = step.verdict == "proved" and step.follows is False
    if step.remark:
        _print(out, Text(_plain(step.remark), style="italic"))
    text = Text.assemble((f"{_plain(step.name)}: ", "bold"), _plain(" ".join(step.text.split())))
    text.append(f"   when {', '.join(step.assume[-step.own :])}" if step.own else "")
    text.append("   (as expected)" if step.expect and step.meets_expectation else "", style="dim")
    _headline(out, "gap" if is_gap else step.verdict, "red" if is_gap else STYLES[step.verdict], text)
    items: list[RenderableType] = []
    if "".join(step.text.split()) != "".join(step.claim.split()) and not step.readings:
        items.append(Text(f"read as {step.claim}", style="dim"))
    if step.cites is not None:
        how = {True: "follows from", False: "does not follow from", None: "is not shown to follow from"}[step.follows]
        inherited = f"; it rests on the broken {', '.join(step.inherits)}" if step.inherits else ""
        items.append(
            Text(
                _plain(f"{how} {', '.join(step.cites)}{inherited}"),
                style="dim" if step.follows and not inherited else "yellow",
            )
        )
    if is_gap and isinstance(step.follows_evidence, Example) and step.countermodel is not None:
        items += _model(step.follows_evidence, step.countermodel, "what it cites holds, and it fails, at")
    items += (
        Text.assemble(("sympy: ", "cyan"), line.claim, (f"   ({line.reason})", "dim")) for line in step.derivation
    )
    items += (Text(f"on this run: {_sides(found)}", style="cyan" if found.holds else "red") for found in step.on or ())
    for item in (*items, *_details(step, scopes)):
        _print(out, item)
    if explained and isinstance(step.evidence, Proof):
        shown = step.follows_evidence if isinstance(step.follows_evidence, Proof) else step.evidence
        _print(out, _explained(shown.statement, shown.theorems))


def _findings(audit: Audit) -> Iterator[Text]:
    for step in audit.steps:
        if step.status != HOLDS:
            style = "dim" if step.inherits and step.follows else "red" if step.status == FAILS else "yellow"
            yield Text(f"{_place(step.file, step.line)} {_plain(f'{step.name} {_finding(step)}')}", style=style)
    for skipped in audit.skipped:
        yield Text(f"{_place(skipped.file, skipped.line)} skipped: {_plain(skipped.reason)}", style="dim")


def print_audit(audit: Audit, *, explained: bool = False) -> None:
    out, setting, scopes = console(), None, dict[str, int]()
    first = next((step for step in audit.steps if step.is_broken and step.expect is None), None)
    if first is not None:
        out.print(
            Text(f"{_place(first.file, first.line)} the proof first breaks at {_plain(first.name)}", style="bold red"),
            soft_wrap=True,
        )
    titles = dict(audit.titles)
    for step in audit.steps:
        if step.file in titles:
            out.print(Text(f"\n{_plain(titles.pop(step.file) or step.file)}", style="bold underline"))
            setting = None
        assumed = step.setting
        if (here := (step.about, step.update, assumed)) != setting:
            setting = here
            parts = [
                f"About {step.about}" if step.about else "For real numbers",
                *([f"with the update {step.update}"] if step.update else []),
            ]
            _print(
                out,
                Text("\n" + ", ".join(parts + ([f"assuming {'; '.join(assumed)}"] if assumed else [])), style="bold"),
                0,
            )
        _print_step(out, step, scopes, explained)
    if audit.checks:
        out.print(Text("\nThe minimax argument, checked independently", style="bold underline"))
    for check in audit.checks:
        _headline(
            out, check.outcome, "green" if check.outcome == "passed" else "red", Text(f"{check.tool}: {check.scope}")
        )
    if scopes:
        out.print(Text("\nWhat z3 covered", style="bold"))
    for scope, mark in scopes.items():
        _headline(out, f"[{mark}]", "dim", Text(scope, style="dim"))
    out.print()
    for line in _findings(audit):
        out.print(line, soft_wrap=True)
    counts = Counter(step.verdict for step in audit.steps)
    summary = ", ".join(f"{counts[verdict]} {verdict}" for verdict in STYLES if counts[verdict]) or "nothing was judged"
    gaps = sum(step.follows is False and step.verdict == "proved" for step in audit.steps)
    summary += f"; {gaps} true but not following" if gaps else ""
    expected = sum(step.is_broken and step.status == HOLDS for step in audit.steps)
    summary += f"; {expected} marked as known errors" if expected else ""
    out.print(Text(f"{len(audit.steps)} step{'s' * (len(audit.steps) != 1)}: {summary}.", style="bold"))
