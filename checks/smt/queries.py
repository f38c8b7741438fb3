"""The question whether a statement has a counterexample of one size, with its sums and recursions written out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import TypeAlias

from ...proofs.kernel.polynomials import spelled_out
from ...proofs.kernel.statements import Statement, is_literal_integer
from ...proofs.kernel.terms import ONE, RANGED, RELATIONS, ZERO, Symbol, Term, as_every, base_name, num, var
from ...proofs.kernel.theories import ALGORITHMS, V_C, V_R, conceded, mixed, secured
from ..properties.ranges import unknowns
from .script import Formula, Script, Unwritable, Value, all_of, any_of, implication, negation

Bindings: TypeAlias = Mapping[Symbol, Value]
Place: TypeAlias = tuple[Symbol, tuple[int, ...]]

LONGEST_RANGE = 200


@dataclass(frozen=True)
class Instance:
    """The values that are fixed, sizes included. Everything else is left to the solver."""

    values: Mapping[Symbol, Term] = field(default_factory=dict)
    #: If not empty, the only values that an entry of the run's table or the game's matrix may have.
    entries: tuple[Term, ...] = ()
    #: Start from any positive weights, so that a single round stands for every round.
    any_weights: bool = False


class Query:
    """`admissible` says that the assumptions hold; `broken`, that this is a counterexample."""

    def __init__(self, statement: Statement, instance: Instance) -> None:
        self.statement, self.instance, self.script = statement, instance, Script()
        self.theory = statement.theory
        #: What a model consists of: each variable, and each entry of a table or a strategy.
        self.chosen: dict[Place, Value] = {(name, ()): value for name, value in instance.values.items()}
        #: Whether every fact that the statement may rely on has been written down.
        self.complete = True
        self._candidate_shares: dict[Place, Value] = {}
        #: The picked indices that totals and definitions speak of, whatever is bound where they are used.
        self._shared: dict[Symbol, Term] = {}
        in_definitions = {"best"}.union(*(item.value.free for item in statement.definitions))
        picking = [name for name in ("best", *self.theory.indices) if name in self._mentioned()]
        self._load()
        #: For each choice of the free indices and of `best`, when it gives a counterexample.
        self.failures: list[tuple[dict[Symbol, Term], Formula]] = []
        admissible = []
        for picks in product(*map(self._options, picking)):
            scope = dict(zip(picking, picks, strict=True))
            self._shared = {name: value for name, value in scope.items() if name in in_definitions}
            holds, fails = self._judge(scope)
            admissible.append(holds)
            self.failures.append((scope, fails))
        self.admissible, self.broken = any_of(admissible), any_of(fails for _, fails in self.failures)

    def _mentioned(self) -> frozenset[Symbol]:
        names = self.statement.free
        for name, meaning in reversed(self.theory.totals.items()):
            names = names | meaning.free if name in names else names
        return names if "best" in self.theory.symbols else names - {"best"}

    def _options(self, name: Symbol) -> list[Term]:
        return self._indices(*self.theory.indices["i" if name == "best" else name], {})

    def _load(self) -> None:
        script, statement = self.script, self.statement
        names = [name for name in unknowns(statement) if "/" not in name]
        for name in names + ["epsilon"] * (statement.about in ALGORITHMS):
            if (name, ()) not in self.chosen:
                self.chosen[name, ()] = script.integer(name) if name in statement.integers else script.real(name)
        for key, fact in self.theory.facts.items():
            if key.startswith("epsilon"):
                script.require(self.holds(fact, {}))

    def _judge(self, scope: Bindings) -> tuple[Formula, Formula]:
        statement, script = self.statement, self.script
        given = [self.holds(formula, scope) for formula in statement.ranges]
        given += [self.holds(self.theory.facts["best"], scope)] if "best" in scope else []
        for premise in statement.premises:
            try:
                given.append(self.holds(premise, scope))
            except Unwritable:
                self.complete = False
        undefined: list[Formula] = []
        for formula in statement.assume:
            script.needs.clear()
            truth, exists = self.holds(formula, scope), all_of(script.needs)
            undefined.append(all_of([*given, negation(exists)]))
            given += [exists, truth]
            if all_of(given) is False:
                return False, any_of(undefined)
        script.needs.clear()
        claim = [self.holds(formula, scope) for formula in statement.claim]
        return all_of(given), any_of([*undefined, all_of([*given, negation(all_of([*script.needs, *claim]))])])

    def holds(self, formula: Term, scope: Bindings) -> Formula:
        script, args = self.script, formula.args
        if formula.op in RELATIONS:
            return script.compare(formula.op, self.value(args[0], scope), self.value(args[1], scope))
        if formula.op == "integer":
            return script.is_integer(self.value(args[0], scope))
        if formula.op == "implies":
            condition, start = self.holds(args[0], scope), len(script.needs)
            truth = condition is False or self.holds(args[1], scope)
            script.needs[start:] = [implication(condition, all_of(script.needs[start:]))]
            return implication(condition, truth)
        if (ranged := as_every(formula)) is None:
            raise Unwritable("a formula has infinitely many cases")
        index, first, last, body = ranged
        return all_of([self.holds(body, {**scope, index.name: k}) for k in self._indices(first, last, scope)])

    def _indices(self, first: Term, last: Term, scope: Bindings) -> list[Term]:
        low, high = (self._whole(self.value(end, scope)) for end in (first, last))
        if low is None or high is None:
            self.script.needs.append(False)
            return []
        if high - low > LONGEST_RANGE:
            raise Unwritable("a range is too long to write out")
        return [num(k) for k in range(low, high + 1)]

    def _whole(self, value: Value) -> int | None:
        if not isinstance(value, Term):
            raise Unwritable("the end of a range is not a fixed number")
        return self.script.arithmetic.whole(value)

    def value(self, term: Term, scope: Bindings) -> Value:
        if term.op == "num":
            return term
        if term.op == "var" and term.name in scope:
            return scope[term.name]
        key = (term, *self._shared.values(), *[scope.get(name) for name in sorted(term.free)])
        return self.script.remembered(key, lambda: self._compute(term, scope))

    def _compute(self, term: Term, scope: Bindings) -> Value:
        script = self.script
        if term.op in RANGED:
            return self._ranged(term, scope)
        if term.op in ("log2", "cosh", "sinh", "tanh"):
            return self.value(spelled_out(term), scope)
        args = [self.value(arg, scope) for arg in term.args]
        if term.op == "var":
            return self._lookup(term.name, args)
        if term.op == "pow" and args[1] is ZERO and is_literal_integer(term.args[1]):
            return ONE
        return script.join(term.op, args) if term.op in ("add", "mul") else script.apply(term.op, *args)

    def _ranged(self, term: Term, scope: Bindings) -> Value:
        script, (_, first, last) = self.script, term.args
        if not isinstance(end := self.value(last, scope), Term):
            return script.by_cases(end, lambda k: self._over(term, self._indices(first, k, scope), scope))
        return self._over(term, self._indices(first, last, scope), scope)

    def _over(self, term: Term, indices: Sequence[Term], scope: Bindings) -> Value:
        script, values = self.script, [self.value(term.args[0], {**scope, term.name: k}) for k in indices]
        script.needs.append(bool(values) or term.op in ("sum", "prod"))
        result = script.join({"sum": "add", "prod": "mul", "greatest": "max"}.get(term.op, "min"), values)
        if term.op != "argmin":
            return result
        return script.choice([(script.compare("eq", v, result), k) for v, k in zip(values, indices, strict=True)])

    def _lookup(self, name: Symbol, args: Sequence[Value]) -> Value:
        if name in self.theory.totals and self.statement.about != "game":
            return self.value(self.theory.totals[name], self._shared)
        for position, arg in enumerate(args):
            if not isinstance(arg, Term):
                return self.script.by_cases_at(position, args, lambda fixed: self._lookup(name, fixed))
        for item in self.statement.definitions:
            if item.head.name != name or (item.is_start and self._whole(args[0]) != 0):
                continue
            if not item.recursive or (self._whole(args[0]) or 0) >= 1:
                indices = zip(item.parameters, args[item.is_start :], strict=True)
                return self.value(item.body, {**self._shared, **dict(indices)})
        at = tuple(whole for arg in args if (whole := self._whole(arg)) is not None)
        spans = [self._indices(*ends, {}) for ends in self.theory.symbols.get(name, ())]
        if len(at) < len(args) or any(num(k) not in span for k, span in zip(at, spans, strict=False)):
            self.script.needs.append(False)
            return ZERO
        return self.entry(name, *at)

    def entry(self, name: Symbol, *at: int) -> Value:
        if (known := self.chosen.get((name, at)) or self._candidate_shares.get((name, at))) is not None:
            return known
        return self.script.remembered((name, at), lambda: self._new_entry(name, at))

    def _new_entry(self, name: Symbol, at: tuple[int, ...]) -> Value:
        about = self.statement.about
        if about in ALGORITHMS and name in self.theory.symbols and at:
            return self._of_run(name, at)
        if about == "game" and name in ("V_R", "V_C", "x_star/1", "y_star/1"):
            self._load_game()
            return self.chosen[name, at] if (name, at) in self.chosen else self._unknown(name, at)
        if any(item.head.name == name for item in self.statement.definitions):
            raise Unwritable("a definition does not cover an index")
        return self._unknown(name, at, self.instance.entries if name == "A/2" else ())

    def _unknown(self, name: Symbol, at: tuple[int, ...], among: Sequence[Term] = ()) -> Value:
        label = base_name(name) + (f"[{','.join(map(str, at))}]" if at else "")
        self.chosen[name, at] = self.script.one_of(label, among) if among else self.script.real(label)
        return self.chosen[name, at]

    def _of_run(self, name: Symbol, at: tuple[int, ...]) -> Value:
        script, statement, (input_name, least, _) = self.script, self.statement, ALGORITHMS[self.statement.about]
        time = at[0]
        if name == "W/1":
            return script.join("add", [self.entry("w/2", time, int(k.value)) for k in self._options("i")])
        if name == "p/2":
            return script.apply("div", self.entry("w/2", time - 1, at[1]), self.entry("W/1", time - 1))
        if name == "mistake/1":
            mistake = self._unknown(name, at, (ZERO, ONE))
            for rule in () if "vote" in statement.without else self.theory.rules["vote"]:
                script.require(self._in_round(rule, time))
            return mistake
        if name == "w/2" and (self.instance.any_weights if time == 0 else "update" in statement.without):
            script.require(script.compare("gt", self._unknown(name, at), ZERO))
            return self.chosen[name, at]
        if name == "w/2" and time == 0:
            return ONE
        if name == "w/2":
            factor = self.value(self.theory.factor.body, {input_name: self.entry(f"{input_name}/2", *at)})
            script.needs.append(statement.update is None or script.compare("gt", factor, ZERO))
            return script.apply("mul", self.entry(name, time - 1, at[1]), factor)
        among = (ZERO, ONE) if statement.about == "wm" else self.instance.entries
        entry = self._unknown(name, at, among)
        script.require(
            bool(among) or all_of([script.compare("le", num(least), entry), script.compare("le", entry, ONE)])
        )
        return entry

    def _in_round(self, rule: Term, time: int) -> Formula:
        return self.holds(rule.args[0], {rule.name: num(time)})

    def _load_game(self) -> None:
        """V_R is secured by x_star, and is at least what some other strategies secure; likewise V_C.

        Those are the pure ones, the statement's own, and, for a player with two options, each that makes two replies
        equal. With two options an optimal strategy is among them. Nothing says that V_R = V_C.
        """
        if (V_R.name, ()) in self.chosen:
            return
        script, values = self.script, [self._unknown(name, ()) for name in (V_R.name, V_C.name)]
        sizes = [len(self._options(index)) for index in "ij"]
        self.complete &= max(sizes) <= 2
        for side, (star, index) in enumerate((("x_star", "i"), ("y_star", "j"))):
            size, count = sizes[side], self.theory.indices[index][1]
            guarantee, relation = (conceded, "ge") if side else (secured, "le")
            for k in range(1, size + 1):
                self._unknown(f"{star}/1", (k,))
            script.require(all_of([self.holds(formula, {}) for formula in mixed(star, var(index), count)]))
            script.require(script.compare("eq", values[side], self.value(guarantee(star), {})))
            others = [base_name(name) for name in sorted(self.statement.free) if name.endswith("/1")]
            others = [name for name in others if mixed(name, var(index), count)[1] in self.statement.assume]
            for number, strategy in enumerate(self._candidates(side, size, sizes[1 - side])):
                others.append(f"{star}{number}'")
                self._candidate_shares |= {(f"{others[-1]}/1", (k,)): share for k, share in enumerate(strategy, 1)}
            for name in others:
                is_mixed = all_of([self.holds(formula, {}) for formula in mixed(name, var(index), count)])
                bounded = script.compare(relation, self.value(guarantee(name), {}), values[side])
                script.require(implication(is_mixed, bounded))

    def _candidates(self, side: int, size: int, replies: int) -> list[list[Value]]:
        script, start = self.script, len(self.script.needs)
        strategies: list[list[Value]] = [[num(int(k == pure)) for k in range(size)] for pure in range(size)]
        for one, other in [(a, b) for a in range(1, replies) for b in range(a + 1, replies + 1) if size == 2]:
            first, second = (
                script.apply("sub", *[self.entry("A/2", *((k, own) if side else (own, k))) for k in (one, other)])
                for own in (1, 2)
            )
            share = script.apply("div", second, script.apply("sub", second, first))
            strategies.append([share, script.apply("sub", ONE, share)])
        del script.needs[start:]
        return strategies
