"""Evaluating a statement at one point, on one run or on one game."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import TypeAlias

from .errors import Invalid, spend
from .polynomials import normal
from .printing import show
from .statements import Statement, is_literal_integer
from .terms import FORMULAS, ONE, RANGED, ZERO, Symbol, Term, as_every, num, subterms
from .theories import ALGORITHMS, EXPERT, V_C, V_R, W, theory
from .values import Arithmetic, Undefined

Table: TypeAlias = Sequence[Sequence[Term]]
Scope: TypeAlias = Mapping[Symbol, Term]

_ACCEPTS = {"le": (-1, 0), "lt": (-1,), "eq": (0,), "ge": (0, 1), "gt": (1,)}


@dataclass(frozen=True)
class Model:
    #: A closed term for each variable.
    values: Mapping[Symbol, Term] = field(default_factory=dict)
    #: Entries 1, 2, ... of each family with one index, such as a mixed strategy.
    vectors: Mapping[Symbol, Sequence[Term]] = field(default_factory=dict)
    #: A game's matrix; or a run's inputs, with a row for each round and a column for each group of like experts.
    table: Table = ()
    counts: Sequence[int] = ()
    #: For wm, each round's outcome, which decides whether a tie is a mistake.
    outcomes: Sequence[int] = ()
    #: The weights after each round, if the statement is without `update`; the mistakes, if it is without `vote`.
    weights: Table = ()
    mistakes: Sequence[int] = ()


@lru_cache(maxsize=1024)
def only_an_expert(name: Symbol, body: Term, about: str) -> bool:
    """Whether an index does nothing but pick an expert, so that one expert can stand for a group."""
    symbols = theory(about).symbols
    return body.name != name and all(
        part.op == "var" and part.name in symbols and symbols[part.name][position] == EXPERT
        for part in subterms(body)
        for position, arg in enumerate(part.args)
        if arg.op == "var" and arg.name == name
    )


class Evaluation:
    """A statement's symbols, given values by a model. Building one checks that the model is a run, or a game."""

    def __init__(self, statement: Statement, model: Model) -> None:
        self.statement, self.model, self.arithmetic = statement, model, Arithmetic()
        self.symbols = statement.theory.symbols
        self.values: dict[Symbol, Term] = {}
        self.vectors: dict[Symbol, Sequence[Term]] = {}
        self.starts: list[int] = []
        self.undefined = ""
        self._known: dict[tuple[Term, tuple[Term | None, ...]], Term] = {}
        try:
            self._load()
            for formula in statement.ranges:
                self._require(formula)
        except Undefined as error:
            raise Invalid(f"the model itself has no value: it has {error}") from None

    def _load(self) -> None:
        model, statement = self.model, self.statement
        entries = {entry for row in (*model.table, *model.weights, *model.vectors.values()) for entry in row}
        if any(term.free or term.op in FORMULAS for term in (*entries, *model.values.values())):
            raise Invalid("a model's values must be closed terms")
        if any("/" in name for name in model.values) or not all(name.endswith("/1") for name in model.vectors):
            raise Invalid("a model gives values to variables, and vectors to families with one index")
        given = set(self.symbols) - {"epsilon", "best", "x_star/1", "y_star/1"}
        if clash := (given | {item.head.name for item in statement.definitions}) & {*model.values, *model.vectors}:
            raise Invalid(f"the model may not choose {min(clash)}")
        exact = {term: self.value(term) for term in entries}
        self.values = {name: self.value(term) for name, term in model.values.items()}
        self.vectors = {name: [exact[term] for term in vector] for name, vector in model.vectors.items()}
        self.table = [list(map(exact.__getitem__, row)) for row in model.table]
        spend(sum(map(len, self.table)))
        if statement.about == "none":
            return
        if not self.table or not self.table[0] or any(len(row) != len(self.table[0]) for row in self.table):
            raise Invalid("the table is empty or ragged")
        if statement.about == "game":
            self._load_game()
        else:
            self._load_run([[exact[term] for term in row] for row in model.weights])

    def _load_game(self) -> None:
        self.values |= {"rows": num(len(self.table)), "columns": num(len(self.table[0]))}
        for name, fact in self.statement.theory.facts.items():
            if "_star" in name:
                self._require(fact)
        # No strategy secures more than another concedes, so two that meet are both optimal.
        if self.arithmetic.compare(self.value(V_R), self.value(V_C)):
            raise Invalid("x_star and y_star are not shown to be optimal")

    def _load_run(self, chosen: Table) -> None:
        model, statement, arithmetic = self.model, self.statement, self.arithmetic
        if len(model.counts) != len(self.table[0]) or min(model.counts) < 1:
            raise Invalid("each column of the table needs a positive count of experts")
        spend(len(model.counts) * max(model.counts).bit_length() >> 9)
        *self.starts, after = accumulate(model.counts, initial=1)
        self.values |= {"n": num(after - 1), "T": num(len(self.table))}
        name, least, _ = ALGORITHMS[statement.about]
        for key, fact in statement.theory.facts.items():
            if key.startswith(("epsilon", "best ")):
                self._require(fact)
        factors = {}
        for entry in {entry for row in self.table for entry in row}:
            inside = arithmetic.compare(num(least), entry) <= 0 <= arithmetic.compare(ONE, entry)
            if not inside or (statement.about == "wm" and entry not in (ZERO, ONE)):
                raise Invalid(f"{show(entry)} is not a possible value of {name}")
            factors[entry] = self.value(statement.theory.factor.body, {name: entry})
            if arithmetic.sign(factors[entry]) <= 0:
                raise Invalid(f"the update's factor is not positive at {name} = {show(entry)}")
        self.weights: list[Sequence[Term]] = [[ONE] * len(model.counts)]
        if chosen:
            if "update" not in statement.without or list(map(len, chosen)) != list(map(len, self.table)):
                raise Invalid("weights may be chosen only without the update rule, one for each entry of the table")
            if any(arithmetic.sign(weight) <= 0 for row in chosen for weight in row):
                raise Invalid("a weight is not positive")
            self.weights += chosen
        for row in () if chosen else self.table:
            pairs = list(zip(self.weights[-1], map(factors.__getitem__, row), strict=True))
            products = {pair: arithmetic.apply("mul", *pair) for pair in dict.fromkeys(pairs)}
            self.weights.append(list(map(products.__getitem__, pairs)))
        if statement.about == "wm":
            self._load_mistakes()
        self._check_best()

    def _check_best(self) -> None:
        totals = [self._combination(Counter(column)) for column in zip(*self.table, strict=True)]
        best = totals[bisect_right(self.starts, self._integer(self.values["best"])) - 1]
        better = 1 if self.statement.about == "mwu" else -1
        if any(self.arithmetic.compare(total, best) == better for total in totals):
            raise Invalid(f"the model does not satisfy {show(self.statement.theory.facts['best'])}")

    def _load_mistakes(self) -> None:
        model = self.model
        if model.mistakes and "vote" not in self.statement.without:
            raise Invalid("mistakes may be chosen only without the voting rule")
        for bits in (model.outcomes, model.mistakes or model.outcomes):
            if len(bits) != len(self.table) or not set(bits) <= {0, 1}:
                raise Invalid("each round needs an outcome, and any chosen mistake, of 0 or 1")
        mistakes = list(model.mistakes)
        for time, row in enumerate(() if mistakes else self.table):
            votes = [count if wrong is ONE else -count for count, wrong in zip(model.counts, row, strict=True)]
            lead = self.arithmetic.sign(self._weight(time, votes))
            mistakes.append(int(lead > 0 or (lead == 0 and model.outcomes[time] == 0)))
        self.vectors["mistake/1"] = [num(mistake) for mistake in mistakes]

    def _weight(self, time: int, counts: Sequence[int]) -> Term:
        """The sum of the groups' weights after a round, each taken so many times."""
        spend(len(counts) // 8)
        copies: dict[Term, int] = {}
        for weight, count in zip(self.weights[time], counts, strict=True):
            copies[weight] = copies.get(weight, 0) + count
        return self._combination(copies)

    def _combination(self, copies: Mapping[Term, int]) -> Term:
        return self.arithmetic.join("add", [self.arithmetic.apply("mul", num(k), x) for x, k in copies.items() if k])

    def _require(self, formula: Term) -> None:
        if not self.holds(formula):
            raise Invalid(f"the model does not satisfy {show(formula)}")

    def holds(self, formula: Term, scope: Scope | None = None) -> bool:
        spend(1)
        scope, args = scope or {}, formula.args
        if formula.op in _ACCEPTS:
            return self.arithmetic.compare(*(self.value(arg, scope) for arg in args)) in _ACCEPTS[formula.op]
        if formula.op == "integer":
            return self.arithmetic.whole(self.value(args[0], scope)) is not None
        if formula.op == "implies":
            return not self.holds(args[0], scope) or self.holds(args[1], scope)
        if (ranged := as_every(formula)) is None:
            raise Invalid(f"{show(formula)} has infinitely many cases, so it cannot be evaluated")
        index, first, last, body = ranged
        if any(self.arithmetic.whole(self.value(bound, scope)) is None for bound in (first, last)):
            raise Invalid(f"the ends of the range of {index.name} are not integers, so it is not evaluated")
        return all(self.holds(body, inner) for inner, _ in self._cases(index.name, body, first, last, scope))

    def value(self, term: Term, scope: Scope | None = None) -> Term:
        if term.op == "num":
            return term
        spend(1 + len(term.free) // 8)
        scope = scope or {}
        if term.op == "var" and term.name in scope:
            return scope[term.name]
        key = term, tuple([scope.get(name) for name in sorted(term.free)] if scope else [None] * len(term.free))
        if key not in self._known:
            self._known[key] = self._compute(term, scope)
        return self._known[key]

    def _compute(self, term: Term, scope: Scope) -> Term:
        arithmetic = self.arithmetic
        if term.op in RANGED:
            return self._ranged(term, scope)
        spend(len(term.args) // 8)
        args = [self.value(arg, scope) for arg in term.args]
        if term.op == "var":
            return self._lookup(term, args)
        if term.op == "pow" and is_literal_integer(term.args[1]) and not normal(term.args[1]).terms:
            return ONE
        return arithmetic.apply(term.op, *args)

    def _integer(self, value: Term) -> int:
        if (whole := self.arithmetic.whole(value)) is None:
            raise Undefined("an index that is not an integer")
        return whole

    def _cases(self, name: Symbol, body: Term, first: Term, last: Term, scope: Scope) -> list[tuple[Scope, int]]:
        """A scope for each value of an index, with the number of values that it stands for."""
        low, high = (self._integer(self.value(bound, scope)) for bound in (first, last))
        everyone = self.starts and (low, high) == (1, self.values["n"].value)
        if everyone and only_an_expert(name, body, self.statement.about):
            return [({**scope, name: num(k)}, count) for k, count in zip(self.starts, self.model.counts, strict=True)]
        spend(max(high - low, 0) * (4 + len(scope) // 2))
        return [({**scope, name: num(k)}, 1) for k in range(low, high + 1)]

    def _ranged(self, term: Term, scope: Scope) -> Term:
        body, first, last = term.args
        arithmetic, cases = self.arithmetic, self._cases(term.name, body, first, last, scope)
        values = [self.value(body, inner) for inner, _ in cases]
        if term.op in ("sum", "prod"):
            repeat, join = ("mul", "add") if term.op == "sum" else ("pow", "mul")
            counted = zip(values, cases, strict=True)
            return arithmetic.join(
                join, [v if k == 1 else arithmetic.apply(repeat, v, num(k)) for v, (_, k) in counted]
            )
        if not cases:
            raise Undefined("a minimum or maximum over nothing")
        chosen, better = 0, 1 if term.op == "greatest" else -1
        for position, value in enumerate(values):
            if arithmetic.compare(value, values[chosen]) == better:
                chosen = position
        return cases[chosen][0][term.name] if term.op == "argmin" else values[chosen]

    def _lookup(self, term: Term, args: list[Term]) -> Term:
        name = term.name
        if not args and name in self.values:
            return self.values[name]
        if name in self.statement.theory.totals:
            return self.value(self.statement.theory.totals[name])
        if name not in self.symbols and name not in self.vectors:
            return self._defined(term, args)
        if name not in self.symbols and self.arithmetic.whole(args[0]) is None:
            raise Invalid(f"the model gives no value to {show(term)}")
        at = [self._integer(arg) for arg in args]
        for index, (first, last) in zip(at, self.symbols.get(name, ()), strict=False):
            if not self.value(first).value <= index <= self.value(last).value:
                raise Undefined(f"an index out of range in {show(term)}")
        if len(at) == 1 and 1 <= at[0] <= len(self.vectors.get(name, ())):
            return self.vectors[name][at[0] - 1]
        if name == "W/1" and self.starts:
            return self._weight(at[0], self.model.counts)
        if len(at) != 2:
            raise Invalid(f"the model gives no value to {show(term)}")
        if name == "A/2":
            return self.table[at[0] - 1][at[1] - 1]
        time, group = at[0], bisect_right(self.starts, at[1]) - 1
        if name == "p/2":
            return self.arithmetic.apply("div", self.weights[time - 1][group], self.value(W(time - 1)))
        return self.weights[time][group] if name == "w/2" else self.table[time - 1][group]

    def _defined(self, term: Term, args: list[Term]) -> Term:
        spend(len(self.statement.definitions) // 8)
        for definition in self.statement.definitions:
            if definition.head.name != term.name or (definition.is_start and self.arithmetic.sign(args[0])):
                continue
            if not definition.recursive or (self.arithmetic.whole(args[0]) or 0) >= 1:
                indices = args[definition.is_start :]
                return self.value(definition.body, dict(zip(definition.parameters, indices, strict=True)))
        raise Invalid(f"the model gives no value to {show(term)}")

    def verdict(self) -> str:
        """`refuted`, `undefined`, or `holds` if this model meets the claim; Invalid if it misses an assumption."""
        try:
            for formula in self.statement.premises:
                self._require(formula)
        except Undefined as error:
            raise Invalid(f"a premise has no value in the model: it has {error}") from None
        try:
            for formula in self.statement.assume:
                self._require(formula)
            results = [self.holds(formula) for formula in self.statement.claim]
        except Undefined as error:
            self.undefined = str(error)
            return "undefined"
        return "holds" if all(results) else "refuted"
