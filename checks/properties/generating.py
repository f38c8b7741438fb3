"""Points, runs and games for a statement. Smaller draws give fewer rounds, fewer experts and simpler numbers."""

from collections.abc import Sequence
from fractions import Fraction

from hypothesis import reject
from hypothesis import strategies as st

from ...proofs.kernel.models import Model
from ...proofs.kernel.statements import Statement
from ...proofs.kernel.terms import Symbol, Term, as_every, num
from ...proofs.kernel.theories import ALGORITHMS
from ...reference.numbers import exact_row
from .models import implied_by
from .ranges import (
    Range,
    approximately,
    entry_range,
    given,
    in_solving_order,
    integer_names,
    is_about_numbers,
    range_of,
    unknowns,
)

LARGEST_TABLE = 2_000
#: Where in a bounded range a value may lie, and how far from the end of an unbounded one.
SHARES = exact_row(["1/2", 1, 0, "1/4", "3/4", "1/3", "2/3", "1/10", "9/10", "2/5", "3/5", "1/100", "99/100", "1/1000"])
DISTANCES = exact_row([0, 1, 2, "1/2", 3, "1/4", "3/2", "1/10", 5, 10, "1/100", 100, "1/10000", 10000])


def _digits(draw: st.DrawFn, base: int, count: int) -> list[int]:
    """Several small numbers from one draw, as a draw costs more than evaluating a round does."""
    return [byte % base for byte in draw(st.binary(min_size=count, max_size=count))]


def _whole(draw: st.DrawFn, allowed: Range, count: int, start: int = 1) -> int:
    options = allowed.whole(count, start)
    if not options:
        reject()
    return draw(st.sampled_from(options))


def _real(draw: st.DrawFn, allowed: Range) -> Term:
    low, high = allowed.low, allowed.high
    if allowed.only is not None:
        return allowed.only
    if low is not None and high is not None:
        inside = low + (high - low) * draw(st.sampled_from(SHARES))
        simple = inside.limit_denominator(20)
        return num(simple if low < simple < high and low < inside < high else inside)
    distance = draw(st.sampled_from(DISTANCES))
    if high is not None:
        return num(high - distance)
    return num(low + distance if low is not None else -distance if draw(st.booleans()) else distance)


def _entries(allowed: Range, levels: int) -> list[Term]:
    """Evenly spaced values, the simplest first. Few levels give ties, repeated rows and constant games."""
    if allowed.only is not None:
        return [allowed.only]
    low = allowed.low if allowed.low is not None else (0 if allowed.high is None else allowed.high) - levels // 2 - 1
    high = allowed.high if allowed.high is not None else low + levels
    values = {low + (high - low) * Fraction(k, levels) for k in range(levels + 1)}
    return [num(value) for value in sorted(values, key=lambda value: (value.denominator, abs(value), -value))]


def _table(draw: st.DrawFn, height: int, width: int, entries: Sequence[Term]) -> list[list[Term]]:
    digits = _digits(draw, len(entries), height * width)
    return [[entries[digit] for digit in digits[start : start + width]] for start in range(0, len(digits), width)]


def _forcing(table: list[list[Term]], epsilon: Term) -> None:
    """Make more experts wrong, the heaviest first, until each round is a mistake. The first expert joins last."""
    weights, beta = [Fraction(1)] * len(table[0]), 1 - approximately(epsilon)
    for row in table:
        for k in sorted(range(len(row)), key=lambda k: (k == 0, -weights[k])):
            if 2 * sum(weight * entry.value for weight, entry in zip(weights, row, strict=True)) < sum(weights):
                row[k] = num(1)
        weights = [weight * beta if entry.value else weight for weight, entry in zip(weights, row, strict=True)]


@st.composite
def models(draw: st.DrawFn, statement: Statement) -> Model:
    about, formulas = statement.about, given(statement)
    known: dict[Symbol, Term] = {}
    vectors: dict[Symbol, list[Term]] = {}
    table: list[list[Term]] = []
    if about != "none":
        for name, count in (("rows", 4), ("columns", 4)) if about == "game" else (("T", 8), ("n", 6)):
            known[name] = num(
                _whole(draw, range_of(name, formulas, known), 1 if is_about_numbers(statement) else count)
            )
        height, width = (int(size.value) for size in known.values())
        if min(height, width) < 1 or height * width > LARGEST_TABLE:
            reject()
        allowed = entry_range(statement, known)
        levels = 1 if about == "wm" else draw(st.sampled_from([1, 2, 4, 10]))
        table = _table(draw, height, width, _entries(allowed, levels))
        if about == "wm" and draw(st.booleans()):
            known["epsilon"] = _real(draw, range_of("epsilon", formulas, known))
            table = table if draw(st.booleans()) else [[num(0)] * width for _ in table]
            _forcing(table, known["epsilon"])
        implied, vectors = implied_by(about, table)
        known |= implied
    names = unknowns(statement) + [name for name in statement.theory.indices if name in statement.free]
    names += ["epsilon"] if about in ALGORITHMS and "epsilon" not in known else []
    for name in in_solving_order(sorted(names, key=lambda name: name in ("t", "i", "j")), formulas):
        if "/" in name:
            vectors[name] = _strategy(draw, statement, name, known)
        elif name in integer_names(statement):
            known[name] = num(_whole(draw, range_of(name, formulas, known), 6 if about == "game" else 12))
        else:
            known[name] = _real(draw, range_of(name, formulas, known))
    return _with_choices(draw, statement, Model(known, vectors, table))


def _strategy(draw: st.DrawFn, statement: Statement, name: Symbol, known: dict[Symbol, Term]) -> list[Term]:
    ranges = [as_every(formula) for formula in statement.assume if name in formula.free]
    size = next((known.get(ranged[2].name) for ranged in ranges if ranged is not None), None)
    if size is None:
        reject()
    shares = _digits(draw, 4, int(size.value))
    shares[0] += not any(shares)
    return [num(Fraction(share, sum(shares))) for share in shares]


def _with_choices(draw: st.DrawFn, statement: Statement, model: Model) -> Model:
    """The outcomes, and whatever a rule that the statement does without would have settled."""
    height, without = len(model.table), statement.without
    weights = [num(Fraction(weight)) for weight in ("1", "1/2", "2", "1/4")]
    return Model(
        model.values,
        model.vectors,
        model.table,
        outcomes=[int(digit == 3) for digit in _digits(draw, 4, height)] if statement.about == "wm" else (),
        weights=_table(draw, height, len(model.table[0]), weights) if "update" in without else (),
        mistakes=_digits(draw, 2, height) if "vote" in without else (),
    )
