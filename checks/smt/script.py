"""An SMT-LIB script under construction, with arithmetic on values that are known or unknown.

Everything asserted here is true of the real functions, so `unsat` is sound. A function of an unknown that has few
possible values is tabulated. Any other exp or ln is a new unknown between valid rational bounds.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, reduce
from itertools import chain, product
from math import prod
from typing import TypeAlias

from ...proofs.kernel.errors import Invalid, spend
from ...proofs.kernel.intervals import Enclosures
from ...proofs.kernel.polynomials import Poly, normal
from ...proofs.kernel.printing import number_text
from ...proofs.kernel.terms import ONE, ZERO, Rational, Term, exp, ln
from ...proofs.kernel.values import Arithmetic, Undefined

MOST_CASES = 40
HIGHEST_POWER = 64
HIGHEST_DEGREE, MOST_TERMS = 16, 1500
DIGITS = 9

_SIGNS = {"le": ("<=", (-1, 0)), "lt": ("<", (-1,)), "eq": ("=", (0,)), "ge": (">=", (0, 1)), "gt": (">", (1,))}


class Unwritable(Invalid):
    """The statement has no finite form here."""


@dataclass(eq=False)
class Unknown:
    text: str
    #: How it was computed, or `choice` if it is always one of the arguments.
    op: str = ""
    args: tuple["Value", ...] = ()
    whole: bool = False

    @cached_property
    def expansion(self) -> tuple[int, int]:
        """Bounds on its degree and its number of terms, once multiplied out."""
        parts = [arg.expansion if isinstance(arg, Unknown) else (0, 1) for arg in self.args]
        if self.op not in ("add", "sub", "neg", "mul"):
            return 1, 1
        degrees, terms = zip(*parts, strict=True)
        return (sum(degrees), prod(terms)) if self.op == "mul" else (max(degrees), sum(terms))

    @cached_property
    def possible(self) -> list[Term] | None:
        """Closed terms among which its value lies, if they are few."""
        if self.op not in ("choice", "add", "sub", "mul", "neg", "abs", "min", "max"):
            return None
        options = [found for arg in self.args if (found := possible(arg)) is not None]
        if len(options) < len(self.args):
            return None
        values: dict[Term, None] = {}
        arithmetic = Arithmetic()
        results = chain(*options) if self.op == "choice" else (arithmetic.apply(self.op, *x) for x in product(*options))
        for value in results:
            values[value if value.op == "num" else normal(value).term] = None
            if len(values) > MOST_CASES:
                return None
        return list(values)


#: A closed term, as the kernel evaluates them, or an unknown.
Value: TypeAlias = Term | Unknown
Formula: TypeAlias = bool | str


def possible(value: Value) -> list[Term] | None:
    return value.possible if isinstance(value, Unknown) else [value]


def literal(value: Rational) -> str:
    top, _, bottom = number_text(abs(Fraction(value))).partition("/")
    text = f"(/ {top}.0 {bottom}.0)" if bottom else f"{top}.0"
    return f"(- {text})" if value < 0 else text


def negation(formula: Formula) -> Formula:
    return not formula if isinstance(formula, bool) else f"(not {formula})"


def all_of(formulas: Iterable[Formula]) -> Formula:
    return _connected("and", True, formulas)


def any_of(formulas: Iterable[Formula]) -> Formula:
    return _connected("or", False, formulas)


def implication(condition: Formula, formula: Formula) -> Formula:
    return any_of([negation(condition), formula])


def written(formula: Formula) -> str:
    return str(formula).lower() if isinstance(formula, bool) else formula


def _connected(word: str, neutral: bool, formulas: Iterable[Formula]) -> Formula:
    parts: dict[str, None] = {}
    for formula in formulas:
        if isinstance(formula, str):
            parts[formula] = None
        elif formula is not neutral:
            return formula
    return f"({word} {' '.join(parts)})" if len(parts) > 1 else next(iter(parts), neutral)


@dataclass
class Script:
    lines: list[str] = field(default_factory=list)
    #: What must hold for the values computed so far to exist.
    needs: list[Formula] = field(default_factory=list)
    #: Whether every solution is a true one, because no bound stands in for a number.
    exact: bool = True
    linear: bool = True
    integers: bool = False
    #: Whether some product is so large, multiplied out, that z3 would overrun any limit in expanding it.
    unwieldy: bool = False
    #: Each (x, y) for which y is to be exp(x), if y is positive.
    graph: list[tuple[str, str]] = field(default_factory=list)
    arithmetic: Arithmetic = field(default_factory=Arithmetic)
    _names: dict[str, str] = field(default_factory=dict)
    _constants: dict[Term, str] = field(default_factory=dict)
    _results: dict[tuple[object, ...], tuple[Value, list[Formula]]] = field(default_factory=dict)

    @property
    def logic(self) -> str:
        return f"QF_{'L' if self.linear else 'N'}{'I' if self.integers else ''}RA"

    def require(self, formula: Formula) -> None:
        if formula is not True:
            self.lines.append(f"(assert {written(formula)})")

    def declare(self, name: str = "", sort: str = "Real") -> str:
        """A user's name gets a prefix, so that it cannot be one of SMT-LIB's own."""
        text = f"|?{name}|" if name else f"k{len(self.lines)}"
        self.lines.append(f"(declare-const {text} {sort})")
        return text

    def real(self, name: str = "") -> Unknown:
        return Unknown(self.declare(name))

    def integer(self, name: str = "") -> Unknown:
        self.integers = True
        return Unknown(f"(to_real {self.declare(name, 'Int')})", whole=True)

    def one_of(self, name: str, values: Sequence[Term]) -> Value:
        flags = [self.declare(f"{name} is {number_text(value.value)}", "Bool") for value in values[1:]]
        return self.choice([*zip(flags, values[1:], strict=True), (True, values[0])])

    def _named(self, text: str) -> str:
        if text not in self._names:
            spend(2)
            self._names[text] = f"k{len(self.lines)}"
            self.lines.append(f"(define-fun {self._names[text]} () Real {text})")
        return self._names[text]

    def text(self, value: Value) -> str:
        if isinstance(value, Unknown):
            return value.text
        if value.op == "num":
            return literal(value.value)
        # In normal form, ln 4 and 2 ln 2 are the same unknown, so that exact ties survive.
        terms = normal(value).terms.items()
        parts = [f"(* {literal(c)} {self._constant(Poly([(m, 1)]))})" if m else literal(c) for m, c in terms]
        return self._named(f"(+ 0.0 0.0 {' '.join(parts)})")

    def _constant(self, monomial: Poly) -> str:
        if monomial.term not in self._constants:
            self._constants[monomial.term] = name = self.declare()
            low, high = enclosure(monomial.term)
            self.require(f"(<= {literal(low)} {name} {literal(high)})")
            if (square := (monomial * monomial).constant) is None:
                self.exact = False
            else:
                self.linear = False
                self.require(f"(= (* {name} {name}) {literal(square)})")
        return self._constants[monomial.term]

    def compare(self, relation: str, left: Value, right: Value) -> Formula:
        sign, accepted = _SIGNS[relation]
        if isinstance(left, Term) and isinstance(right, Term):
            return self.arithmetic.compare(left, right) in accepted
        return 0 in accepted if left is right else f"({sign} {self.text(left)} {self.text(right)})"

    def is_integer(self, value: Value) -> Formula:
        if isinstance(value, Term):
            return self.arithmetic.whole(value) is not None
        if value.possible is not None:
            wrong = [self.compare("eq", value, k) for k in value.possible if not self.is_integer(k)]
            return negation(any_of(wrong))
        self.integers |= not value.whole
        return value.whole or f"(is_int {value.text})"

    def choice(self, cases: Sequence[tuple[Formula, Value]]) -> Value:
        """The value of the first case that applies; the last applies if no other does."""
        cases = [case for case in cases if case[0] is not False] or [(True, ZERO)]
        if cases[0][0] is True or all(value is cases[0][1] for _, value in cases):
            return cases[0][1]
        text = self.text(cases[-1][1])
        for condition, value in reversed(cases[:-1]):
            text = f"(ite {written(condition)} {self.text(value)} {text})"
        return Unknown(self._named(text), "choice", tuple(value for _, value in cases))

    def by_cases(self, subject: Value, compute: Callable[[Term], Value]) -> Value:
        """A function of something with few possible values, each of which brings its own needs."""
        if isinstance(subject, Term):
            return compute(subject)
        if subject.possible is None:
            raise Unwritable("an index or a count has too many possible values")
        cases = []
        for option in subject.possible:
            condition, start = self.compare("eq", subject, option), len(self.needs)
            cases.append((condition, compute(option)))
            self.needs[start:] = [implication(condition, all_of(self.needs[start:]))]
        return self.choice(cases)

    def by_cases_at(self, position: int, args: Sequence[Value], compute: Callable[[list[Value]], Value]) -> Value:
        return self.by_cases(args[position], lambda k: compute([*args[:position], k, *args[position + 1 :]]))

    def join(self, op: str, args: Sequence[Value]) -> Value:
        return reduce(lambda a, b: self.apply(op, a, b), args) if args else ZERO if op == "add" else ONE

    def remembered(self, key: tuple[object, ...], compute: Callable[[], Value]) -> Value:
        """A value is computed once, but has its needs wherever it is used."""
        if key not in self._results:
            spend(1)
            start = len(self.needs)
            self._results[key] = compute(), [need for need in dict.fromkeys(self.needs[start:]) if need is not True]
            del self.needs[start:]
        value, needs = self._results[key]
        self.needs += needs
        return value

    def apply(self, op: str, *args: Value) -> Value:
        return self.remembered((op, *args), lambda: self._compute(op, args))

    def _compute(self, op: str, args: tuple[Value, ...]) -> Value:
        closed = [arg for arg in args if isinstance(arg, Term)]
        if len(closed) == len(args):
            try:
                return self.arithmetic.apply(op, *closed)
            except Undefined:
                self.needs.append(False)
                return ZERO
        if op in ("add", "sub", "neg", "abs", "min", "max"):
            return self._piecewise_linear(op, args)
        if op == "mul":
            return self._times(*args)
        last = args[-1]
        if op == "div" and (isinstance(last, Term) or last.possible):
            return self.by_cases(last, lambda k: self.apply("mul", args[0], self.apply("div", ONE, k)))
        for position, arg in reversed(list(enumerate(args))):
            if op != "div" and isinstance(arg, Unknown) and arg.possible:
                return self.by_cases_at(position, args, lambda fixed: self.apply(op, *fixed))
        return self._power(*args) if op == "pow" else self._quotient(*args) if op == "div" else self._unary(op, last)

    def _piecewise_linear(self, op: str, args: tuple[Value, ...]) -> Value:
        if op in ("add", "sub") and args[1] is ZERO:
            return args[0]
        a, b = self.text(args[0]), self.text(args[-1])
        form = {
            "add": f"(+ {a} {b})",
            "sub": f"(- {a} {b})",
            "neg": f"(- {a})",
            "abs": f"(ite (< {a} 0.0) (- {a}) {a})",
            "min": f"(ite (< {a} {b}) {a} {b})",
            "max": f"(ite (< {a} {b}) {b} {a})",
        }
        return Unknown(self._named(form[op]), op, args)

    def _times(self, *args: Value) -> Value:
        few, other = sorted(args, key=lambda x: 0 if isinstance(x, Term) else len(x.possible or range(MOST_CASES + 1)))
        if few is ZERO or few is ONE:
            return ZERO if few is ZERO else other
        if isinstance(few, Unknown) and few.possible:
            return self.by_cases(few, lambda k: self.apply("mul", k, other))
        is_rational = isinstance(few, Term) and few.op == "num"
        if not is_rational and isinstance(other, Unknown) and other.possible:
            return self.by_cases(other, lambda k: self.apply("mul", few, k))
        self.linear &= is_rational
        result = Unknown(self._named(f"(* {self.text(few)} {self.text(other)})"), "mul", (few, other))
        self.unwieldy |= result.expansion[0] > HIGHEST_DEGREE or result.expansion[1] > MOST_TERMS
        return result

    def _quotient(self, top: Value, bottom: Value) -> Value:
        quotient, exists = self.real(), negation(self.compare("eq", bottom, ZERO))
        self.needs.append(exists)
        self.require(implication(exists, self.compare("eq", self.apply("mul", quotient, bottom), top)))
        return quotient

    def _root(self, value: Value, degree: int) -> Value:
        root, exists = self.real(), self.compare("ge", value, ZERO)
        self.needs.append(exists)
        self.require(self.compare("ge", root, ZERO))
        self.require(implication(exists, self.compare("eq", self.join("mul", [root] * degree), value)))
        return root

    def _power(self, base: Value, exponent: Value) -> Value:
        if isinstance(exponent, Term) and exponent.op == "num":
            top, bottom = exponent.value.numerator, exponent.value.denominator
            if max(abs(top), bottom) <= HIGHEST_POWER:
                self.needs.append(top != 0 or negation(self.compare("eq", base, ZERO)))
                power = self.join("mul", [base if bottom == 1 else self._root(base, bottom)] * abs(top))
                return power if top >= 0 else self.apply("div", ONE, power)
        # A negative base is refused even where the exponent turns out to be an integer.
        self.exact = False
        positive, start = self.compare("gt", base, ZERO), len(self.needs)
        power = self.apply("exp", self.apply("mul", exponent, self.apply("ln", base)))
        vanishes = all_of([self.compare("eq", base, ZERO), self.compare("gt", exponent, ZERO)])
        self.needs[start:] = [any_of([positive, vanishes])]
        return self.choice([(positive, power), (True, ZERO)])

    def _unary(self, op: str, x: Value) -> Value:
        if op == "sqrt":
            return self._root(x, 2)
        if op == "ceil":
            ceiling = self.integer()
            self.require(f"(and (< (- {ceiling.text} 1.0) {self.text(x)}) (<= {self.text(x)} {ceiling.text}))")
            return ceiling
        result, self.exact, self.linear = self.real(), False, False
        if op == "exp":
            self.require(self.compare("gt", result, ZERO))
            self._on_graph(self.text(x), result.text)
            return result
        self.needs.append(self.compare("gt", x, ZERO))
        self._on_graph(result.text, self.text(x))
        if isinstance(x, Unknown) and x.op == "mul":
            start = len(self.needs)
            apart = self.join("add", [self.apply("ln", factor) for factor in x.args])
            self.require(implication(all_of(self.needs[start:]), self.compare("eq", result, apart)))
            del self.needs[start:]
        return result

    def _on_graph(self, x: str, y: str) -> None:
        """exp is increasing, and ln y lies between 2(y - 1)/(y + 1) and (y^2 - 1)/(2y)."""
        inner = f"(* 2.0 (- {y} 1.0)) (* {x} (+ {y} 1.0))"
        outer = f"(* 2.0 {x} {y}) (- (* {y} {y}) 1.0)"
        self.require(f"(=> (> {y} 1.0) (and (< {inner}) (< {outer})))")
        self.require(f"(=> (< 0.0 {y} 1.0) (and (> {inner}) (> {outer})))")
        self.require(f"(=> (= {y} 1.0) (= {x} 0.0))")
        self.require(f"(=> (> {y} 0.0) (<= (+ 1.0 {x}) {y}))")
        for a, b in self.graph[-4:]:
            ordered = f"(and (= (< {x} {a}) (< {y} {b})) (= (< {a} {x}) (< {b} {y})))"
            self.require(f"(=> (and (> {y} 0.0) (> {b} 0.0)) {ordered})")
        self.graph.append((x, y))

    def tighten(self, x: str, y: str, near_x: Fraction, near_y: Fraction) -> None:
        """Bounds that touch the graph above a point and beside it: e^a (1 + d) <= e^(a + d) <= e^a/(1 - d)."""
        beside = [enclosure(ln(near_y))[0]] if near_y > 0 else []
        for a in {point.limit_denominator(64) for point in (near_x, *beside) if abs(point) < 50}:
            low, high = map(literal, enclosure(exp(a), 6))
            d = f"(- {x} {literal(a)})"
            self.require(f"(=> (> {y} 0.0) (and (<= (* {low} (+ 1.0 {d})) {y}) (<= (* {y} (- 1.0 {d})) {high})))")


def enclosure(closed: Term, digits: int = DIGITS) -> tuple[Fraction, Fraction]:
    low, high = Enclosures(digits + 10).of(closed)
    if max(abs(low.adjusted()), abs(high.adjusted())) > 300:
        raise Unwritable("a constant is too large or too small")
    unit = Fraction(10) ** (low.adjusted() + 1 - digits)
    return Fraction(low) // unit * unit, -(-Fraction(high) // unit) * unit
