"""The search for a proof of a formula with indices. Replacing an atom by a bound on it uses up one unit of depth."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from ..kernel import rules
from ..kernel.polynomials import Poly, atomic, canonical, comparison, normal
from ..kernel.rules import Theorem
from ..kernel.terms import Term, as_every, eq, fresh, le, ln, renamed, var
from ..kernel.theories import columns, n, rows
from ..search.algebra import as_linear, unknowns
from ..search.context import DEPTHS, SIDE, Context, check_time, within_budget
from ..search.deduction import Fact, absurd, combined, fact, given, joined, law, restated, sign_formula
from ..search.lemmas import from_logs
from ..search.rewriting import without_denominators
from ..search.strategies import open_case
from . import bounds
from .frames import Frame
from .gathering import gatherings
from .induction import by_induction, potentials
from .instances import Bearing, bearing
from .quantifiers import QUANTIFIED, instance, is_plain, prefix, summed, summed_strictly
from .weights import weight_lemmas

#: For each round of deepening: the depth here, and the depths and the work allowed to each search over the reals.
LEVELS = (
    (0, (0, 1, 2), 40_000),
    (1, (0, 1, 2, 3), 120_000),
    (2, (0, 1, 2, 3), 120_000),
    (3, DEPTHS, 600_000),
)
MOST_CASES = 4
_CONDITION_WORK = 600_000


def prove(frame: Frame, formula: Term, levels: Sequence[int] = range(len(LEVELS))) -> Theorem | None:
    """A theorem whose conclusion is the formula, up to its canonical form."""
    if (known := frame.proved.get(canonical(formula))) is not None:
        return known
    if formula.op == "forall":
        name = fresh(formula.name, frame.names | formula.free)
        body, child = renamed(formula.args[0], formula.name, name), frame.child()
        child.names |= {name}
        if (ranged := as_every(formula)) is not None:
            child.indices[var(name)] = ranged[1:3]
        found = prove(child, body, levels)
        return found and rules.generalise(name, found)
    if formula.op == "implies":
        found = prove(frame.assuming(formula.args[0]), formula.args[1], levels)
        return found and rules.discharge(formula.args[0], found)
    frame.focus(formula)
    if (found := frame.evident(formula)) or formula.op == "integer":
        return found
    relation, poly = comparison(formula)
    sides = []
    for side in (poly, -poly) if relation == "eq" else (poly,):
        attempts = (Search(level).solve(frame, side, relation == "lt", LEVELS[level][0]) for level in levels)
        if (found := next(filter(None, attempts), None)) is None:
            return None
        sides.append(found)
    return given(law("antisymmetry", *formula.args), *sides) if relation == "eq" else restated(sides[0], formula)


def over_the_reals(frame: Frame, poly: Poly, facts: Sequence[Theorem] = ()) -> Context:
    """A context with only what bears on the polynomial and these facts: a small one is searched far better."""
    wanted = {x for part in (poly, *(comparison(known.conclusion)[1] for known in facts)) for x in unknowns(part)}

    def bears(part: Poly) -> bool:
        return all(x in wanted or frame.is_parameter(x) for x in unknowns(part))

    whole = [theorem for term, theorem in frame.context.integers.items() if bears(normal(term))]
    own = [known.theorem for known in frame.context.facts if bears(known.poly)]
    equations_first = sorted(facts, key=lambda known: known.conclusion.op != "eq")
    return frame.root.extended([*whole, *own, *equations_first])


class Search:
    def __init__(self, level: int, *, quick: bool = False) -> None:
        self.level, self.quick = level, quick

    def solve(self, frame: Frame, poly: Poly, strict: bool, depth: int, used: tuple[Term, ...] = ()) -> Theorem | None:
        """A theorem that says exactly 0 < poly, or if not `strict` 0 <= poly."""
        check_time()
        goal = sign_formula(poly, strict)
        simpler, equation = frame.simplified(poly)
        if frame.context.contradiction is not None:
            return absurd(frame.context.contradiction, goal)
        top, below = without_denominators(frame.context, simpler)
        tried: dict[object, Any] = frame.memo.setdefault(("tried", top.term, strict), {})
        if "proof" not in tried:
            if any(level >= self.level and deep >= depth for level, deep in tried.get("failed", ())):
                return None
            tried["failed"] = [*tried.get("failed", ()), (self.level, depth)]
            if (found := next(filter(None, self._attempts(frame, top, strict, depth, used)), None)) is None:
                return None
            tried["proof"] = restated(found, sign_formula(top, strict))
        found = tried["proof"]
        if top is not simpler:
            found = frame.context.combined(sign_formula(simpler, strict), [(1, [found])], below)
        return combined(goal, [(1, [found]), (-1, [equation])]) if equation else found

    def ground(self, frame: Frame, poly: Poly, strict: bool = False, facts: Sequence[Theorem] = ()) -> Theorem | None:
        """By the search over the reals, with every entry and sum a plain unknown."""
        simpler, equation = frame.simplified(poly)
        context, goal = over_the_reals(frame, simpler, facts), sign_formula(simpler, strict)
        # Few ways branch from a goal in two unknowns, so it is worth a full search early.
        _, depths, units = LEVELS[-1 if self.level and not facts and len(unknowns(simpler)) <= 2 else self.level]
        depths = depths[:1] if self.quick else depths
        if (key := ("ground", goal, depths)) not in context.memo:
            context.memo[key] = within_budget(units, lambda: context.prove(goal, depths))
        found: Theorem | None = context.memo[key]
        return found and combined(sign_formula(poly, strict), [(1, [found]), *([(-1, [equation])] if equation else [])])

    def _condition(self, frame: Frame, formula: Term) -> Theorem | None:
        """A condition of a cited fact."""
        if (found := frame.evident(formula, SIDE)) or formula.op == "integer" or "conditions" in frame.history:
            return found
        if formula.op not in QUANTIFIED:
            poly = frame.simplified(comparison(formula)[1])[0]
            if any(x.args and x in frame.context.integers for x in poly.atoms()):
                return None
        if "conditions" not in frame.memo:
            frame.memo["conditions"] = child = frame.child("conditions")
            child.cited = tuple(f for f in frame.cited if all(c.op not in QUANTIFIED for c in prefix(f.conclusion)[1]))
            child.stated = tuple(f for f in frame.stated if f in child.cited or f not in frame.cited)
        levels = range(3 if formula.op in QUANTIFIED else 1)
        return within_budget(_CONDITION_WORK, lambda: prove(frame.memo["conditions"].child(), formula, levels))

    def _attempts(
        self, frame: Frame, poly: Poly, strict: bool, depth: int, used: tuple[Term, ...]
    ) -> Iterator[Theorem | None]:
        def deeper(inner: Frame, goal: Poly, is_strict: bool) -> Theorem | None:
            return self.solve(inner, goal, is_strict, depth)

        if any(atom.op == "ln" and atom.args[0].free & {"p/2"} for atom in poly.atoms()) and not used:
            yield from self._by_lines(frame, poly, strict, depth)
        yield None if frame.cited and not used else self.ground(frame, poly, strict)
        if (key := ("bearing", poly.term)) not in frame.memo:
            frame.memo[key] = bearing(frame, poly, lambda formula: self._condition(frame, formula))
        near: Bearing = frame.memo[key]
        if frame.cited and not used:
            yield Search(0, quick=True).ground(frame, poly, strict, near.linked + near.others)
            yield self.ground(frame, poly, strict)
        splits = [split for condition in (*near.open_conditions, *_coincidences(poly)) if (split := _undecided(frame, condition))]
        if "tuning" not in frame.memo:
            frame.memo["tuning"] = [frame.in_own_terms(theorem) for theorem in frame.tuning]
        if "standard" in frame.history:
            splits += filter(None, (open_case(frame.context, comparison(f.conclusion)[1]) for f in frame.memo["tuning"]))
        splits = splits if sum(move.startswith("case") for move in frame.history) < MOST_CASES else []
        if bits := [split for split in splits if any(x.args and x in frame.context.integers for x in split.atoms())]:
            yield self._by_cases(frame, bits[0], poly, strict, depth)
            return
        if not used:
            yield from self._with_facts(frame, poly, strict, near)
        if (sides := bounds.two_sides(frame, poly)) and (positive := frame.context.show(sides[0], True, SIDE)):
            logs = self.solve(frame, normal(ln(sides[0].term) - ln(sides[1].term)), strict, depth, used)
            yield logs and given(from_logs(sides[1].term, sides[0].term, strict), positive, logs)
        inducts = "induction" not in frame.history
        if inducts and ("update" in frame.named or not all(map(is_plain, frame.cited))):
            yield self._by_potential(frame, poly, strict, depth)
        yield self._by_gathering(frame, poly, strict, depth)
        yield by_induction(frame, poly, strict, deeper, assuming=False) if inducts else None
        if depth == 0:
            return
        for known in self._bounds(frame, poly, near):
            if known.poly.term not in used and (-known.poly).term not in used:
                yield self._by_eliminating(frame, known, poly, strict, depth - 1, (*used, known.poly.term))
        if not used:
            for split in splits[:2]:
                yield self._by_cases(frame, split, poly, strict, depth)
            yield by_induction(frame, poly, strict, deeper, assuming=True) if inducts else None

    def _by_lines(self, frame: Frame, poly: Poly, strict: bool, depth: int) -> Iterator[Theorem | None]:
        """The logarithm of a mean over the experts is nearly always bounded by a tangent or by a chord."""
        if any(x.name == "mistake/1" for x in unknowns(poly)):
            return
        for theorem in bounds.tangents(frame, poly):
            known = fact(frame.in_own_terms(theorem))
            yield self._by_eliminating(frame, known, poly, strict, 0, (known.poly.term,), logs_only=True)
        for theorem in bounds.lines(frame, poly, self.ground):
            if logs := bounds.in_logarithms(frame, fact(frame.in_own_terms(theorem)), bounds.logged_atoms(poly)):
                yield self._by_eliminating(frame, logs, poly, strict, 0, (logs.poly.term,), logs_only=True)

    def _with_facts(self, frame: Frame, poly: Poly, strict: bool, near: Bearing) -> Iterator[Theorem | None]:
        is_inner = any(move.startswith(("sum", "round")) for move in frame.history)
        tuning = frame.memo["tuning"] if self.level > 1 or not is_inner else []
        options = [near.linked, near.linked + near.others]
        if self.level:
            polys = [poly, *(comparison(known.conclusion)[1] for known in options[1])]
            options.append([*options[1], *bounds.comparisons_of_sums(frame, polys, self.ground)])
        for facts in dict.fromkeys(map(tuple, options)):
            yield self.ground(frame, poly, strict, facts) if facts else None
            yield self.ground(frame, poly, strict, (*tuning, *facts)) if tuning else None

    def _bounds(self, frame: Frame, poly: Poly, near: Bearing) -> Iterator[Fact]:
        def own() -> Iterator[Theorem]:
            yield from bounds.tangents(frame, poly)
            yield from bounds.single_terms(frame, poly)
            yield from bounds.lines(frame, poly, self.ground)

        logged = bounds.logged_atoms(poly)
        for source in (near.linked + near.others, map(frame.in_own_terms, own())):
            for known in (known for theorem in source for known in bounds.as_facts(theorem)):
                yield known
                if logs := bounds.in_logarithms(frame, known, logged):
                    yield logs

    def _by_eliminating(
        self, frame: Frame, known: Fact, poly: Poly, strict: bool, depth: int, used: tuple[Term, ...], logs_only: bool = False
    ) -> Theorem | None:
        """Take from the goal the multiple of a fact that removes an atom."""
        shared = [
            atom
            for atom in reversed(poly.atoms())
            if atom in known.poly.atoms() and not all(map(frame.is_parameter, unknowns(atomic(atom))))
            and (atom.op == "ln" or not logs_only)
        ]
        for atom in sorted(shared, key=lambda atom: atom.op != "ln")[:3]:
            mine, its = as_linear(poly, atom), as_linear(known.poly, atom)
            rate = mine and its and frame.context.signed(its[0], True)
            weight = mine and rate and frame.context.show(mine[0].scaled(rate[0]), False, SIDE)
            if not rate or not weight:
                continue
            sharp = strict and known.strict and frame.context.show(fact(weight).poly, True, SIDE)
            rest = poly * fact(rate[1]).poly - known.poly * fact(weight).poly
            if found := self.solve(frame, rest, strict and not sharp, depth, used):
                parts = [(1, [found]), (1, [sharp or weight, known.theorem])]
                return combined(sign_formula(poly, strict), parts, [rate[1]])
        return None

    def _by_gathering(self, frame: Frame, poly: Poly, strict: bool, depth: int) -> Theorem | None:
        if sum(move.startswith("sum") for move in frame.history) >= 3:
            return None
        for index, span, body in gatherings(frame, poly):
            over_rounds = frame.statement.about != "none" and span[1] not in (n, rows, columns)
            if over_rounds and any(frame.has_history(x.name) and index.name not in x.free for x in unknowns(body)):
                continue
            if (key := ("term", span, body.term)) not in frame.memo:
                frame.memo[key] = frame.inside(index, span, body.term)
                frame.memo[key].history |= {f"sum {index.name}", *(["induction"] if over_rounds else [])}
            if (each := self.solve(frame.memo[key], body, False, depth)) is None:
                continue
            for sharply in (False, True) if strict else (False,):
                each = self.solve(frame.memo[key], body, True, depth) if sharply else each
                whole = each and (summed_strictly(index, span, each, frame.evident) if sharply else summed(index, span, each))
                if whole and (rest := self.ground(frame, poly - fact(whole).poly, strict and not sharply)):
                    return combined(sign_formula(poly, strict), [(1, [whole]), (1, [rest])])
        return None

    def _by_potential(self, frame: Frame, poly: Poly, strict: bool, depth: int) -> Theorem | None:
        def deeper(inner: Frame, goal: Poly, is_strict: bool) -> Theorem | None:
            return self.solve(inner, goal, is_strict, depth)

        for multiple, time, expert in potentials(frame, poly):
            lemma = weight_lemmas()["w below W" if strict and frame.evident(le(2, n)) else "w within W"]
            share = instance(lemma, (time, expert), frame.evident)
            logs = is_plain(share) and bounds.in_logarithms(frame, fact(frame.in_own_terms(share)), ())
            if logs and (sign := frame.context.show(multiple, logs.strict, SIDE)):
                rest = poly - multiple * logs.poly
                if found := by_induction(frame, rest, strict and not logs.strict, deeper, assuming=False):
                    return combined(sign_formula(poly, strict), [(1, [found]), (1, [sign, logs.theorem])])
        return None

    def _by_cases(self, frame: Frame, split: Poly, poly: Poly, strict: bool, depth: int) -> Theorem | None:
        found = []
        for formula in (sign_formula(split, False), sign_formula(-split, True)):
            branch = frame.assuming(formula)
            branch.history = frame.history | {f"case {len(frame.history)}"}
            if (theorem := self.solve(branch, poly, strict, depth)) is None:
                return None
            found.append(theorem)
        return joined(split, *found)


def _coincidences(poly: Poly) -> Iterator[Term]:
    """That two entries of a family are the same one, where the goal depends on their indices."""
    names = unknowns(poly)
    for one, other in combinations(names, 2):
        if one.op == other.op == "var" and one.name == other.name:
            yield from (eq(a, b) for a, b in zip(one.args, other.args, strict=True) if a is not b and {a, b} <= {*names})


def _undecided(frame: Frame, condition: Term) -> Poly | None:
    """A quantity whose sign is open, and would help to settle the condition."""
    relation, quantity = comparison(condition)
    poly, context = frame.simplified(quantity)[0], frame.context
    sides = [poly, -poly] if relation == "eq" else [-poly if relation == "lt" else poly]
    if any(context.show(-side, True, 1) for side in sides) or (relation == "lt" and context.show(-poly, False, 1)):
        return None
    return next((side for side in sides if not context.show(side, False, 1)), None)
