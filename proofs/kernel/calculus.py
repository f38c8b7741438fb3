"""Two rules of analysis: interval bounds over a box, and the mean value theorem."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from .errors import Invalid, spend
from .intervals import Enclosures
from .polynomials import Poly, add, atomic, constant, inverse, normal
from .printing import number_text, show
from .rules import NOTHING, Sequent, Theorem, hypotheses_of, require_same, rule
from .terms import ZERO, Lambda, Rational, Symbol, Term, forall, implies, le, lt, subterms, var

MOST_DIGITS = 2000


class Side(NamedTuple):
    """An atom, with theorems that it lies between two rationals."""

    atom: Term
    low: Rational
    high: Rational
    above: Theorem
    below: Theorem


class Cut(NamedTuple):
    """Cut the box in two where its side number `side` has the value `at`."""

    side: int
    at: Rational


@rule
def enclose(goal: Term, sides: Sequence[Side], cuts: Sequence[Cut | None], digits: int) -> Sequent:
    """`0 <= f` or `0 < f` on a box. The cuts are a tree in prefix order, lower half first; None is a leaf."""
    if goal.op not in ("le", "lt") or goal.args[0] is not ZERO or not 1 <= digits <= MOST_DIGITS:
        raise Invalid(f"expected 0 <= f or 0 < f, and 1 to {MOST_DIGITS} digits")
    for side in sides:
        require_same(le(side.low, side.atom), side.above.conclusion)
        require_same(le(side.atom, side.high), side.below.conclusion)
    boxes = [[(side.low, side.high) for side in sides]]
    for cut in cuts:
        if not boxes or not (cut is None or 0 <= cut.side < len(sides)):
            raise Invalid("the cuts do not form a tree over the box")
        box = boxes.pop()
        spend(1 + len(sides))
        if cut is None:
            _check_box(goal, [side.atom for side in sides], box, digits)
        else:
            low, high = box[cut.side]
            boxes += [[*box[: cut.side], half, *box[cut.side + 1 :]] for half in ((cut.at, high), (low, cut.at))]
    if boxes:
        raise Invalid("the cuts leave part of the box unchecked")
    return hypotheses_of([fact for side in sides for fact in (side.above, side.below)]), goal


def _check_box(goal: Term, atoms: list[Term], box: list[tuple[Rational, Rational]], digits: int) -> None:
    enclosures = Enclosures(digits)
    for atom, (low, high) in zip(atoms, box, strict=True):
        enclosures.known[atom] = enclosures.rational(low)[0], enclosures.rational(high)[1]
    least, _ = enclosures.of(goal.args[1])
    if least < 0 or (least == 0 and goal.op == "lt"):
        where = " x ".join(f"[{number_text(low)}, {number_text(high)}]" for low, high in box)
        raise Invalid(f"{show(goal)} is not shown on {where or 'its own'}: the lower bound is {least:.6g}")


class Derivative:
    """Differentiates in one variable, and collects the conditions under which the result is right."""

    def __init__(self, name: Symbol) -> None:
        self.name = name
        self.continuous_if: list[Term] = []
        self.differentiable_if: list[Term] = []
        self._of_atom: dict[Term, Poly] = {}

    def of(self, poly: Poly) -> Poly:
        for atom in poly.atoms():
            if self.name in atom.free and atom not in self._of_atom:
                self._of_atom[atom] = self._chain_rule(atom)
        spend(len(poly.terms) // 4)
        parts = []
        for monomial, coefficient in poly.terms.items():
            for atom, power in monomial:
                if self.name in atom.free:
                    others = Poly([(tuple(pair for pair in monomial if pair[0] is not atom), coefficient * power)])
                    parts.append(others * atomic(atom, power - 1) * self._of_atom[atom])
        return add(parts)

    def _chain_rule(self, atom: Term) -> Poly:
        if atom is var(self.name):
            return constant(1)
        if atom.op not in ("exp", "ln", "div", "sqrt"):
            raise Invalid(f"{show(atom)} is not known to be differentiable in {self.name}")
        inner = atom.args[-1]
        slope = self.of(normal(inner))
        if atom.op == "exp":
            return atomic(atom) * slope
        if atom.op == "ln":
            self.continuous_if.append(lt(0, inner))
            return inverse(normal(inner)) * slope
        if atom.op == "div":
            self.continuous_if.append(lt(0, inner**2))
            return -atomic(atom, 2) * slope
        self.differentiable_if.append(lt(0, inner))
        return inverse(atomic(atom)) * slope.scaled(Fraction(1, 2))


@rule
def monotone(name: Symbol, function: Term, start: Term, end: Term, strict: bool) -> Sequent:
    """If f is continuous on [start, end] and f' >= 0 inside, then f(start) <= f(end); likewise with < throughout."""
    if name in start.free | end.free:
        raise Invalid(f"the ends of the interval depend on {name}")
    x, derivative, at, order = var(name), Derivative(name), Lambda((name,), function), lt if strict else le
    # The conditions come in the order in which the function is written, whatever the order of its normal form.
    for part in subterms(function):
        if part.op in ("ln", "div", "sqrt") and name in part.free:
            derivative.of(normal(part))
    rising = order(0, derivative.of(normal(function)).term)
    closed = [implies(le(start, x), le(x, end), condition) for condition in derivative.continuous_if]
    inside = [implies(lt(start, x), lt(x, end), condition) for condition in (*derivative.differentiable_if, rising)]
    conditions = [forall(name, condition) for condition in closed + inside]
    return NOTHING, implies(order(start, end), *conditions, order(at(start), at(end)))
