"""Where the assumptions let one variable lie. This only steers a search: the assumptions are always checked after."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import ceil, floor

from ...proofs.kernel.errors import Invalid
from ...proofs.kernel.intervals import Enclosures
from ...proofs.kernel.polynomials import comparison
from ...proofs.kernel.statements import Statement
from ...proofs.kernel.terms import RELATIONS, Lambda, Symbol, Term, as_every, num, substitute, var
from ...proofs.kernel.theories import ALGORITHMS
from ...proofs.kernel.values import Arithmetic


@dataclass
class Range:
    """From `low` to `high`, both included, or the one value `only`. An open end is moved inwards a little."""

    low: Fraction | None = None
    high: Fraction | None = None
    only: Term | None = None

    def whole(self, count: int, start: int = 0) -> list[int]:
        """At most `count` of its integers, as near to `start` as they can be."""
        if self.only is not None:
            return [round(approximately(self.only))]
        low = start - count if self.low is None else ceil(self.low)
        high = max(low, start) + count if self.high is None else floor(self.high)
        low = min(low, high - count) if self.low is None else low
        middle = min(max(start, low), high)
        nearby = range(max(low, middle - count), min(high, middle + count) + 1)
        return sorted(nearby, key=lambda k: (abs(k - middle), -k))[:count]


def approximately(closed: Term) -> Fraction:
    if closed.op == "num":
        return Fraction(closed.value)
    low = Enclosures(12).of(closed)[0]
    if abs(low.adjusted()) > 1000:
        raise Invalid("a number is too large or too small to write out")
    return Fraction(low)


def given(statement: Statement) -> list[Term]:
    return [*statement.theory.facts.values(), *statement.ranges, *statement.assume]


@lru_cache(maxsize=4096)
def _limit(
    name: Symbol, formula: Term, known: tuple[tuple[Symbol, Term], ...]
) -> Term | tuple[int, Fraction, bool] | None:
    """The value that an equation gives; or an inequality's direction, its end, and whether that is open."""
    try:
        relation, poly = comparison(substitute(formula, dict(known)))
        parts = {power: part.term for power, part in poly.by_power(var(name)).items()}
        if not {1} <= set(parts) <= {0, 1} or any(part.free for part in parts.values()):
            return None
        arithmetic = Arithmetic()
        edge = arithmetic.apply("div", arithmetic.apply("neg", parts.get(0, num(0))), parts[1])
        end = approximately(edge)
        if relation != "eq":
            return arithmetic.sign(parts[1]), end, relation == "lt" or edge.op != "num"
    except Invalid:
        return None
    alone = [b for a, b in (formula.args, formula.args[::-1]) if a is var(name) and name not in b.free]
    return substitute(alone[0], dict(known)) if alone and edge.op != "num" else edge


def range_of(name: Symbol, formulas: Iterable[Term], known: Mapping[Symbol, Term]) -> Range:
    """From the comparisons that are linear in the variable, once the known values are put in."""
    lows: list[tuple[Fraction, bool]] = []
    highs: list[tuple[Fraction, bool]] = []
    for formula in formulas:
        if formula.op in RELATIONS and formula.free.difference(known) == {name}:
            limit = _limit(name, formula, tuple((other, known[other]) for other in sorted(formula.free - {name})))
            if isinstance(limit, Term):
                return Range(only=limit)
            if limit is not None:
                (lows if limit[0] > 0 else highs).append(limit[1:])
    low, low_open = max(lows, default=(None, False))
    high, high_open = min(highs, key=lambda end: (end[0], not end[1]), default=(None, False))
    width = Fraction(1) if low is None or high is None else min(high - low, Fraction(1))
    # A power of ten, so that the ends print briefly.
    margin = Fraction(1, 100 * 10 ** len(str(int(1 / width) - 1).lstrip("0"))) if width > 0 else Fraction(0)
    if low is not None and low_open and margin:
        low = (round(low / margin) + 1) * margin
    if high is not None and high_open and margin:
        high = (round(high / margin) - 1) * margin
    return Range(low, high)


def entry_range(statement: Statement, known: Mapping[Symbol, Term]) -> Range:
    """From what is given of every entry of the run's table or the game's matrix."""
    family = "A/2" if statement.about == "game" else f"{ALGORITHMS[statement.about][0]}/2"
    bodies = [_of_one_entry(formula, family) for formula in given(statement) if family in formula.free]
    return range_of("entry'", bodies, known)


@lru_cache(maxsize=256)
def _of_one_entry(formula: Term, family: Symbol) -> Term:
    if formula.op != "forall":
        return formula
    while (ranged := as_every(formula)) is not None:
        formula = ranged[3]
    return substitute(formula, {family: Lambda(("a", "b"), var("entry'"))})


def unknowns(statement: Statement) -> list[Symbol]:
    """The variables that a model must choose, apart from a run's or a game's own."""
    theory = statement.theory
    fixed = {*theory.symbols, *theory.indices, *(item.head.name for item in statement.definitions)}
    return sorted(statement.free - fixed)


def integer_names(statement: Statement) -> list[Symbol]:
    """The variables that are declared, assumed or known to be integers."""
    whole = [formula.args[0] for formula in given(statement) if formula.op == "integer"]
    return list(dict.fromkeys(term.name for term in whole if term.op == "var" and not term.args))


def is_about_numbers(statement: Statement) -> bool:
    """Whether it mentions nothing of a run or a game, except perhaps epsilon."""
    return statement.free.isdisjoint({*statement.theory.symbols, *statement.theory.indices} - {"epsilon"})


def smallest_setting(statement: Statement) -> dict[Symbol, Term]:
    """The sizes of the least run or game, which will do for a statement about numbers."""
    return {name: num(1) for name in ("T", "n", "rows", "columns") if name in statement.theory.symbols}


def in_solving_order(names: Iterable[Symbol], formulas: Iterable[Term]) -> list[Symbol]:
    """A variable that an equation gives comes after those that are free, in the order of the equations."""
    solved = [formula.args[0].name for formula in formulas if formula.op == "eq" and formula.args[0].op == "var"]
    return sorted(names, key=lambda name: solved.index(name) if name in solved else -1)
