"""Terms at one point in ball arithmetic, for values and differences that floats cannot hold."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

from flint import arb, fmpq

from ...proofs.kernel.terms import RANGED, RELATIONS, Symbol, Term, num

BITS = 1000
_MOST_TERMS = 300

_OPERATIONS: dict[str, Callable[..., arb]] = {
    "e": arb.const_e,
    "add": lambda *parts: reduce(operator.add, parts),
    "mul": lambda *parts: reduce(operator.mul, parts),
    "sub": operator.sub,
    "neg": operator.neg,
    "div": operator.truediv,
    "abs": abs,
    "ln": arb.log,
    "log2": lambda x: x.log() / arb.const_log2(),
    # A ball around an exact tie pokes out of the domain.
    "sqrt": lambda x: (x.nonnegative_part() if x.contains(0) else x).sqrt(),
    "pow": lambda x, y: x * x if y == 2 else x**y,
    "ceil": lambda x: x.lower().ceil(),
    **{name: getattr(arb, name) for name in ("exp", "cosh", "sinh", "tanh", "min", "max")},
}
_JOINS = {"sum": "add", "prod": "mul", "least": "min", "greatest": "max"}


class Balls:
    """Values at a point whose variables are given by terms. Use it at a working precision of `BITS`."""

    def __init__(self, point: Mapping[Symbol, Term], closed: dict[Term, arb], terms: int = _MOST_TERMS) -> None:
        self.point, self.closed, self.terms = point, closed, terms
        self.known: dict[Term, arb] = {}
        #: The number of operations done.
        self.work = 0

    def value(self, term: Term) -> arb:
        known = self.known if term.free else self.closed
        if (value := known.get(term)) is None:
            value = known[term] = self._compute(term)
            self.work += 1
        return value

    def _compute(self, term: Term) -> arb:
        if term.op == "num":
            return arb(fmpq(term.value.numerator, term.value.denominator))
        if term.op == "var":
            return self.value(self.point[term.name]) if term.name in self.point else arb.nan()
        if term.op in RANGED:
            return self._ranged(term)
        return _OPERATIONS[term.op](*map(self.value, term.args))

    def _ranged(self, term: Term) -> arb:
        first, last = (float(self.value(end)) for end in term.args[1:])
        if term.op not in _JOINS or not last - first < self.terms or first % 1 or last % 1:
            return arb.nan()
        indices = range(int(first), int(last) + 1)
        inner = [Balls({**self.point, term.name: num(k)}, self.closed, self.terms // len(indices)) for k in indices]
        values = [balls.value(term.args[0]) for balls in inner]
        self.work += sum(3 + balls.work for balls in inner)
        return (
            reduce(_OPERATIONS[_JOINS[term.op]], values) if values else arb({"sum": 0, "prod": 1}.get(term.op, "nan"))
        )

    def margin(self, formula: Term) -> Any:
        """A comparison's slack against its sides' sizes: 0 at a tie, and None if there is no telling."""
        if formula.op not in RELATIONS:
            return None
        left, right = map(self.value, formula.args[:: -1 if formula.op in ("ge", "gt") else 1])
        gap, size = right - left, abs(left) + abs(right)
        if not gap.is_finite():
            return None
        if gap.contains(0):
            return arb(0) if gap.rad() <= math.ldexp(1, -BITS // 3) * (size.mid() + 1) else None
        return ((-abs(gap) if formula.op == "eq" else gap).mid() / (size.mid() + 1)).mid()

    def holds(self, formula: Term) -> bool | None:
        margin = self.margin(formula)
        return None if margin is None else bool(margin > 0 if formula.op in ("lt", "gt") else margin >= 0)
