"""A statement, and the theorems that it takes to prove one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from .definitions import Definition, check_definitions
from .errors import Invalid, spend
from .polynomials import normal
from .printing import show
from .rules import Theorem, require_same
from .terms import (
    BINDERS,
    FORMULAS,
    FUNCTIONS,
    ONE,
    RANGED,
    RELATIONS,
    ZERO,
    Symbol,
    Term,
    base_name,
    forall,
    fresh,
    implies,
    integer,
    le,
    lt,
    renamed,
    subterms,
    var,
    within,
)
from .theories import ALGORITHMS, Theory, theory

RESERVED = frozenset((*FUNCTIONS, "sum", "prod", "argmin", "min", "max", "log", "e", "integer"))


#: For each family, limits on its indices: a position, and the first and last value there.
Domains: TypeAlias = Mapping[Symbol, Sequence[tuple[int, Term, Term | None]]]


class Goal(NamedTuple):
    given: tuple[Term, ...]
    formula: Term

    def check(self, theorem: Theorem) -> None:
        require_same(self.formula, theorem.conclusion)
        if extra := theorem.hypotheses.difference(self.given):
            raise Invalid(f"the proof of {show(self.formula)} rests on {min(map(show, extra))}, which is not given")


@dataclass(frozen=True)
class Statement:
    """Wherever the assumptions and premises hold, every term has a value and each comparison of `claim` is true."""

    claim: tuple[Term, ...]
    assume: tuple[Term, ...] = ()
    integers: tuple[str, ...] = ()
    about: str = "none"
    update: Term | None = None
    definitions: tuple[Definition, ...] = ()
    premises: tuple[Term, ...] = ()
    #: The theory's rules that are not relied on. A statement about real runs has none.
    without: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.claim or any(part.op not in RELATIONS for part in self.claim):
            raise Invalid("a claim is one comparison or more")
        if any(formula.op not in FORMULAS for formula in self.assume + self.premises):
            raise Invalid("an assumption or a premise is not a formula")
        if not set(self.without) <= set(self.theory.rules):
            raise Invalid(f"{self.about} does not have the rules {list(self.without)}")
        check_definitions(self.definitions)
        for definition in self.definitions:
            if definition.head.name in (*self.theory.symbols, *self.theory.indices):
                raise Invalid(f"{show(definition.head)} has a meaning already")
        # A name must not print as something else, as a Cyrillic letter can.
        parts = subterms(*self.formulas, *([] if self.update is None else [self.update]))
        for name in (*self.integers, *(base_name(part.name) for part in parts if part.name)):
            if not (name.isascii() and name.rstrip("'").isidentifier()) or name in RESERVED:
                raise Invalid(f"{name!r} cannot name a variable")

    @cached_property
    def theory(self) -> Theory:
        return theory(self.about, self.update)

    @cached_property
    def formulas(self) -> tuple[Term, ...]:
        return (*(definition.formula for definition in self.definitions), *self.assume, *self.premises, *self.claim)

    @cached_property
    def free(self) -> frozenset[Symbol]:
        return frozenset(self.integers).union(*(formula.free for formula in self.formulas))

    @cached_property
    def variables(self) -> tuple[Symbol, ...]:
        """The symbols that take any value, as neither the theory nor a definition gives them a meaning."""
        defined_here = {item.head.name for item in self.definitions}
        return tuple(sorted(self.free.difference(self.theory.symbols, self.theory.indices, defined_here)))

    @cached_property
    def ranges(self) -> tuple[Term, ...]:
        """What is declared an integer, and the ranges of the free indices."""
        free = {name: ends for name, ends in self.theory.indices.items() if name in self.free}
        bounds = [formula for name, ends in free.items() for formula in within(var(name), *ends)]
        return (*(integer(var(name)) for name in self.integers), *bounds)

    @cached_property
    def setting(self) -> tuple[Term, ...]:
        """What holds before anything is assumed."""
        rules = [part for name, parts in self.theory.rules.items() if name not in self.without for part in parts]
        return (*self.theory.facts.values(), *rules, *(item.formula for item in self.definitions), *self.ranges)

    @cached_property
    def domains(self) -> Domains:
        """The indices at which each family has a value. A defined family's follow from the names in its equations."""
        found: dict[Symbol, Sequence[tuple[int, Term, Term | None]]]
        found = {
            name: [(place, *ends) for place, ends in enumerate(spans)] for name, spans in self.theory.symbols.items()
        }
        for item in self.definitions:
            alike = [other for other in self.definitions if other.head.name == item.head.name]
            limits: list[tuple[int, Term, Term | None]] = [
                (place, *self.theory.indices[index.name])
                for place, index in enumerate(item.head.args)
                if index.name in self.theory.indices and not (place == 0 and item.recursive)
            ]
            if item.recursive or item.is_start:
                first = ZERO if any(other.is_start for other in alike) else ONE
                last = self.theory.indices.get("t", (ONE, None))[1] if any(o.recursive for o in alike) else ZERO
                limits.append((0, first, last))
            found[item.head.name] = [*found.get(item.head.name, ()), *limits]
        return found

    def _where_used(self, definition: Definition) -> Term:
        """A formula that has a value if the definition's body has one throughout the family's domain."""
        if clash := set(definition.parameters).intersection(self.theory.symbols):
            raise Invalid(f"{min(clash)} cannot be an index of {show(definition.head)}")
        later = [le(1, definition.head.args[0])] if definition.recursive else []
        formula = implies(*dict.fromkeys((*_in_domain(definition.head, self.domains), *later)), le(0, definition.body))
        for name in reversed(definition.parameters):
            formula = forall(name, formula)
        return formula

    def _behind(self, formula: Term) -> list[Definition]:
        """The definitions that a formula's value rests on."""
        names, before = formula.free, None
        while names != before:
            spend(len(self.definitions))
            found = [item for item in self.definitions if item.head.name in names]
            names, before = names.union(*(item.value.free for item in found)), names
        return found

    def goals(self) -> list[Goal]:
        """That each formula has a value, given the assumptions before it; and last, the claim's comparisons."""
        goals, given, waiting = list[Goal](), self.setting + self.premises, dict.fromkeys(self.definitions)

        def need_values(definitions: Sequence[Definition], *formulas: Term) -> None:
            for formula in (*(self._where_used(item) for item in definitions if item in waiting), *formulas):
                goals.extend(Goal(given, condition) for condition in defined(formula, self.domains))
            for item in definitions:
                waiting.pop(item, None)

        for formula in self.assume:
            need_values(self._behind(formula), formula)
            given += (formula,)
        if self.update is not None:
            # The theory's weights are positive only because the factor is, so that may not be used to show it.
            name, least, _ = ALGORITHMS[self.about]
            x, apart = var(name), tuple(formula for formula in given if formula is not self.theory.facts["positive"])
            for condition in (*defined(self.update, self.domains), lt(0, self.update)):
                goals.append(Goal(apart, forall(name, implies(le(least, x), le(x, 1), condition))))
        need_values(self.definitions, *self.claim)
        spend((len(goals) + len(self.claim)) * len(given) // 64)
        return [*dict.fromkeys(goals), *(Goal(given, formula) for formula in self.claim)]

    def check_proof(self, theorems: Sequence[Theorem]) -> None:
        """Accept one theorem for each goal."""
        goals = self.goals()
        if len(theorems) != len(goals):
            raise Invalid(f"the statement has {len(goals)} goals, but {len(theorems)} are proved")
        for goal, theorem in zip(goals, theorems, strict=True):
            goal.check(theorem)

    def describe(self) -> dict[str, Any]:
        return {
            "claim": claim_text(self.claim),
            "assume": [show(formula) for formula in self.assume],
            "integers": list(self.integers),
            "about": None if self.about == "none" else self.about,
            "update": None if self.update is None else show(self.update),
            "definitions": [show(definition.formula) for definition in self.definitions],
            "premises": [show(formula) for formula in self.premises],
            "without": list(self.without),
        }


def claim_text(claim: Sequence[Term]) -> str:
    text = show(claim[0])
    for before, part in zip(claim, claim[1:], strict=False):
        chained = before.args[1] is part.args[0]
        text += f" {RELATIONS[part.op]} {show(part.args[1])}" if chained else f", {show(part)}"
    return text


def is_literal_integer(term: Term) -> bool:
    value = None if term.free else normal(term).constant
    return value is not None and value.denominator == 1


def _in_domain(entry: Term, domains: Domains) -> Iterator[Term]:
    for place, first, last in domains.get(entry.name, ()):
        index = entry.args[place]
        yield from (integer(index), le(first, index)) if last is None else within(index, first, last)


def defined(term: Term, domains: Domains) -> Iterator[Term]:
    """The conditions for a term or formula, exactly as it is written, to have a value."""
    spend(1)
    op, args = term.op, term.args
    if op == "implies":
        yield from defined(args[0], domains)
        yield from (implies(args[0], condition) for condition in defined(args[1], domains))
        return
    if op in BINDERS:
        yield from _defined_under(term, domains)
        return
    for arg in args:
        yield from defined(arg, domains)
    if op == "var":
        yield from _in_domain(term, domains)
    elif op == "div" and not (args[1].op == "num" and args[1].value):
        yield lt(0, args[1] ** 2)
    elif op in ("ln", "log2"):
        yield lt(0, args[0])
    elif op == "sqrt":
        yield le(0, args[0])
    elif op == "pow" and not is_literal_integer(args[1]):
        yield le(0, args[0])
        yield implies(le(args[0], 0), lt(0, args[1]))
    elif op == "pow" and normal(args[1]).leading < 0:
        yield lt(0, args[0] ** 2)


def _defined_under(binder: Term, domains: Domains) -> Iterator[Term]:
    # The conditions mention the theory's sizes, which the bound name must not capture.
    name = fresh(binder.name, binder.free.union(domains)) if binder.name in domains else binder.name
    if binder.op in RANGED and name in binder.free:
        name = fresh(name, binder.free.union(domains))
    body, guards = renamed(binder.args[0], binder.name, name), tuple[Term, ...]()
    if binder.op in RANGED:
        first, last = binder.args[1:]
        guards = within(var(name), first, last)
        for bound in (first, last):
            yield from defined(bound, domains)
            yield integer(bound)
        if binder.op not in ("sum", "prod"):
            yield le(first, last)
    yield from (forall(name, implies(*guards, condition)) for condition in defined(body, domains))
