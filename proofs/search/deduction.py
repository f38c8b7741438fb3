"""Short derived rules, so that a search can speak of facts and not of the kernel's arguments."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from ..kernel import laws, rules
from ..kernel.polynomials import Poly, canonical, comparison, normal
from ..kernel.rules import Product, Theorem
from ..kernel.terms import ONE, ZERO, Lambda, Rational, Replacement, Symbol, Term, le, lt, num, var

#: A multiplier and the theorems that it multiplies. Only an equation may have a polynomial for its multiplier.
Summand: TypeAlias = tuple[Rational | Poly, Sequence[Theorem]]

HOLE = var("@")


class Fact(NamedTuple):
    """A theorem that says exactly 0 <= poly, or 0 < poly."""

    poly: Poly
    strict: bool
    theorem: Theorem


def fact(theorem: Theorem) -> Fact:
    relation, poly = comparison(theorem.conclusion)
    return Fact(poly, relation == "lt", theorem)


def sign_formula(poly: Poly, strict: bool) -> Term:
    return (lt if strict else le)(ZERO, poly.term)


def combined(
    goal: Term, summands: Iterable[Summand], scale: Sequence[Theorem] = (), extra: Iterable[Theorem] = ()
) -> Theorem:
    """The goal, times the positive facts `scale`, is the sum of these products."""
    places: dict[Theorem, int] = {}

    def place(theorems: Iterable[Theorem]) -> tuple[int, ...]:
        return tuple([places.setdefault(theorem, len(places)) for theorem in theorems])

    products = [
        Product(1, by.term, place(factors)) if isinstance(by, Poly) else Product(by, ONE, place(factors))
        for by, factors in summands
    ]
    scaling, _ = place(scale), place(extra)
    return rules.combine(goal, tuple(places), tuple(products), scaling)


def square(poly: Poly) -> Theorem:
    return rules.combine(le(0, poly.term**2), (), (Product(1, poly.term, ()),), ())


def evident(goal: Term) -> Theorem:
    """A comparison whose sides differ by a rational."""
    gap = comparison(goal)[1].constant
    return combined(goal, [(gap, ())] if gap else [])


def restated(theorem: Theorem, goal: Term) -> Theorem:
    """The goal, from a comparison that is a multiple of it and at least as strong."""
    if theorem.conclusion is goal:
        return theorem
    have, want = comparison(theorem.conclusion)[1], comparison(goal)[1]
    return combined(goal, [(Fraction(want.leading) / have.leading, [theorem])])


def given(implication: Theorem, *conditions: Theorem) -> Theorem:
    for condition in conditions:
        wanted = implication.conclusion.args[0]
        if wanted is not condition.conclusion and canonical(wanted) is not canonical(condition.conclusion):
            condition = restated(condition, wanted)
        implication = rules.apply(implication, condition)
    return implication


def law(name: str, *values: Replacement | Rational) -> Theorem:
    return laws.law(name, tuple(num(value) if isinstance(value, int | Fraction) else value for value in values))


def at(theorem: Theorem, *values: Replacement) -> Theorem:
    for value in values:
        theorem = rules.specialise(theorem, value)
    return theorem


def discharged(conditions: Sequence[Term], theorem: Theorem) -> Theorem:
    for condition in reversed(conditions):
        theorem = rules.discharge(condition, theorem)
    return theorem


def for_all(names: Sequence[Symbol], conditions: Sequence[Term], theorem: Theorem) -> Theorem:
    theorem = discharged(conditions, theorem)
    for name in reversed(names):
        theorem = rules.generalise(name, theorem)
    return theorem


def joined(poly: Poly, weak: Theorem, strict: Theorem) -> Theorem:
    """From one conclusion, proved assuming 0 <= poly and again assuming poly < 0."""
    first, second = sign_formula(poly, False), sign_formula(-poly, True)
    return rules.cases(rules.discharge(first, weak), rules.discharge(second, strict))


def absurd(contradiction: Theorem, goal: Term) -> Theorem:
    """Any comparison, from 0 < 0."""
    return combined(goal, [(1, [contradiction])] if comparison(goal)[0] == "lt" else [], [contradiction])


def congruent(shape: Term, equation: Theorem) -> Theorem:
    """shape(a) = shape(b), from a = b; the shape has HOLE for its argument."""
    return given(law("congruence", Lambda((HOLE.name,), shape), *equation.conclusion.args), equation)


def right_side(equation: Theorem) -> Poly:
    return normal(equation.conclusion.args[1])
