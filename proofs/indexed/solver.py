"""The search for a proof of a formula with indices. Replacing an atom by a bound on it uses up one unit of depth."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, combinations, count
from typing import Any

from ..kernel import rules
from ..kernel.polynomials import Poly, atomic, canonical, comparison, normal
from ..kernel.rules import Theorem
from ..kernel.terms import Term, as_every, eq, fresh, le, ln, renamed, var
from ..kernel.theories import columns, n, rows, w
from ..search.algebra import as_linear, unknowns
from ..search.context import DEPTHS, SIDE, Context, check_time, within_budget
from ..search.deduction import Fact, absurd, combined, fact, given, joined, law, restated, sign_formula
from ..search.lemmas import from_logs
from ..search.rewriting import without_denominators
from ..search.strategies import open_case
from . import bounds
from .frames import Frame
from .gathering import gatherings, is_base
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
MOST_CASES, LONGEST_CHAIN, MOST_NODES = 5, 5, 60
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

        def search(top: Poly) -> Theorem | None:
            tried: dict[object, Any] = frame.memo.setdefault(("tried", top.term, strict), {"failed": []})
            if "proof" not in tried:
                if any(level >= self.level and deep >= depth for level, deep in tried["failed"]):
                    return None
                tried["failed"].append((self.level, depth))
                if (found := next(filter(None, self._attempts(frame, top, strict, depth, used)), None)) is None:
                    return None
                tried["proof"] = found
            proof: Theorem = tried["proof"]
            return proof

        return _in_own_terms(frame, poly, strict, search)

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
        if frame.is_inner and not any(index.free <= formula.free for index in list(frame.indices)[-1:]):
            return None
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

        telling = {"p/2", *(["W/1"] if frame.rounds and any("w/2" in f.conclusion.free for f in frame.cited) else [])}
        if not used and any(atom.op == "ln" and telling & atom.free for atom in poly.atoms()):
            yield from self._by_lines(frame, poly, strict)
        if frame.cited and not used:
            near = self._bearing(frame, poly)
            yield Search(0, quick=True).ground(frame, poly, strict, near.linked + near.others)
        yield self.ground(frame, poly, strict)
        near, splits = self._bearing(frame, poly), [] if used else self._splits(frame, poly)
        if bits := [split for split in splits if any(x.args and x in frame.context.integers for x in split.atoms())]:
            yield self._by_cases(frame, bits[0], poly, strict, depth)
            return
        if not used:
            yield self._by_chaining(frame, poly, strict, LONGEST_CHAIN, near)
            yield from self._with_facts(frame, poly, strict, near)
        if splits and (depth or not frame.is_inner):
            yield self._by_cases(frame, splits[0], poly, strict, depth)
        yield self._in_logarithms(frame, poly, strict, lambda logs: self.solve(frame, logs, strict, depth, used))
        inducts = "induction" not in frame.history and all(_has_rule(frame, x) for x in unknowns(poly))
        # A statement about one round is seldom proved by induction on that round.
        inducts &= depth > 1 or not any(frame.has_history(x.name) and x.args[0] in frame.rounds for x in unknowns(poly))
        inducts &= depth > 1 or not any(x.op == "sum" and "p/2" in x.free and x.args[2] is n for x in unknowns(poly))
        if inducts and frame.is_run and _has_rule(frame, w(0, 1)):
            yield self._by_potential(frame, poly, strict, depth)
        yield self._by_gathering(frame, poly, strict, depth)
        yield by_induction(frame, poly, strict, deeper, assuming=False) if inducts else None
        for known in self._bounds(frame, poly, near) if depth else ():
            if known.poly.term not in used and (-known.poly).term not in used:
                yield _eliminating(
                    frame, known, poly, strict, partial(self._onward, frame, depth - 1, (*used, known.poly.term))
                )
        yield by_induction(frame, poly, strict, deeper, assuming=True) if inducts and depth and not used else None

    def _onward(self, frame: Frame, depth: int, used: tuple[Term, ...], poly: Poly, strict: bool) -> Theorem | None:
        return self.solve(frame, poly, strict, depth, used)

    def _bearing(self, frame: Frame, poly: Poly) -> Bearing:
        if (key := ("bearing", poly.term)) not in frame.memo:
            near = bearing(frame, poly, lambda formula: self._condition(frame, formula))
            frame.memo[key] = bounds.bridged(frame, poly, near)
        found: Bearing = frame.memo[key]
        return found

    def _splits(self, frame: Frame, poly: Poly) -> list[Poly]:
        if sum(move.startswith("case") for move in frame.history) >= MOST_CASES or "conditions" in frame.history:
            return []
        conditions = (*self._bearing(frame, poly).open_conditions, *_coincidences(poly))
        splits = [_undecided(frame, condition) for condition in conditions]
        if not frame.is_inner and (frame.cited or "standard" in frame.history):
            splits += [open_case(frame.context, comparison(known.conclusion)[1]) for known in frame.tuned()]
        return [split for split in splits if split is not None]

    def _in_logarithms(
        self, frame: Frame, poly: Poly, strict: bool, onward: Callable[[Poly], Theorem | None]
    ) -> Theorem | None:
        if (sides := bounds.two_sides(frame, poly)) and (positive := frame.context.show(sides[0], True, SIDE)):
            logs = onward(normal(ln(sides[0].term) - ln(sides[1].term)))
            return logs and given(from_logs(sides[1].term, sides[0].term, strict), positive, logs)
        return None

    def _by_chaining(self, frame: Frame, poly: Poly, strict: bool, links: int, near: Bearing) -> Theorem | None:
        """Remove one atom after another by the facts at hand, until the reals suffice."""
        facts = [known for theorem in near.linked + near.others for known in bounds.as_facts(theorem)]
        logged = bounds.logged_atoms(poly)
        logs = [found for known in facts if (found := bounds.in_logarithms(frame, known, logged))]
        nodes, summing = count(), False

        def onward(options: list[Fact], left: int, goal: Poly, is_strict: bool) -> Theorem | None:
            def search(top: Poly) -> Theorem | None:
                if next(nodes) > MOST_NODES:
                    return None
                if left < links and (found := self.ground(frame, top, is_strict)):
                    return found
                entries = [x for x in unknowns(top) if x.args and not is_base(frame, x)]
                is_summable = summing and left < links and len(entries) > 1 and all(x.op == "sum" for x in entries)
                if is_summable and (found := self._by_gathering(frame, top, is_strict, 0)):
                    return found
                for known in options if left else ():
                    others = [other for other in options if (other.poly + known.poly).terms and other is not known]
                    if found := _eliminating(frame, known, top, is_strict, partial(onward, others, left - 1)):
                        return found
                return None

            return _in_own_terms(frame, goal, is_strict, search)

        for summing in (False, True) if facts else ():  # noqa: B007
            nodes = count()
            found = self._in_logarithms(frame, poly, strict, lambda goal: onward(logs + facts, links, goal, strict))
            if found := found or onward(logs + facts, links, poly, strict):
                return found
        return None

    def _by_lines(self, frame: Frame, poly: Poly, strict: bool) -> Iterator[Theorem | None]:
        """The logarithm of a mean over the experts is nearly always bounded by a tangent or by a chord."""
        if any(x.name == "mistake/1" for x in unknowns(poly)):
            return
        tangents = (fact(frame.in_own_terms(theorem)) for theorem in bounds.tangents(frame, poly))
        lines = (fact(frame.in_own_terms(theorem)) for theorem in bounds.lines(frame, poly, self.ground))
        chords = (bounds.in_logarithms(frame, line, bounds.logged_atoms(poly)) for line in lines)
        for known in filter(None, chain(tangents, chords)):
            onward = partial(self._onward, frame, 0, (known.poly.term,))
            yield _eliminating(frame, known, poly, strict, onward, logs_only=True)

    def _with_facts(self, frame: Frame, poly: Poly, strict: bool, near: Bearing) -> Iterator[Theorem | None]:
        tuning = frame.tuned() if self.level > 1 or not frame.is_inner else []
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
                whole = each and (
                    summed_strictly(index, span, each, frame.evident) if sharply else summed(index, span, each)
                )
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


def _in_own_terms(frame: Frame, poly: Poly, strict: bool, search: Callable[[Poly], Theorem | None]) -> Theorem | None:
    """Search for the goal as the frame writes it, and without its denominators."""
    goal, (simpler, equation) = sign_formula(poly, strict), frame.simplified(poly)
    if frame.context.contradiction is not None:
        return absurd(frame.context.contradiction, goal)
    top, below = without_denominators(frame.context, simpler)
    if (found := search(top)) is None:
        return None
    found = restated(found, sign_formula(top, strict))
    if top is not simpler:
        found = frame.context.combined(sign_formula(simpler, strict), [(1, [found])], below)
    return combined(goal, [(1, [found]), (-1, [equation])]) if equation else found


def _eliminating(
    frame: Frame,
    known: Fact,
    poly: Poly,
    strict: bool,
    onward: Callable[[Poly, bool], Theorem | None],
    *,
    logs_only: bool = False,
) -> Theorem | None:
    """Take from the goal the multiple of a fact that removes an atom."""
    shared = [
        atom
        for atom in reversed(poly.atoms())
        if atom in known.poly.atoms() and not all(map(frame.is_parameter, unknowns(atomic(atom))))
    ]
    for atom in sorted(shared, key=lambda atom: atom.op != "ln")[:3]:
        mine, its = as_linear(poly, atom), as_linear(known.poly, atom)
        rate = its and frame.context.signed(its[0], True) if mine and (atom.op == "ln" or not logs_only) else None
        weight = mine and rate and frame.context.show(mine[0].scaled(rate[0]), False, SIDE)
        if not rate or not weight:
            continue
        sharp = frame.context.show(fact(weight).poly, True, SIDE) if strict and known.strict else None
        if found := onward(poly * fact(rate[1]).poly - known.poly * fact(weight).poly, strict and not sharp):
            return combined(
                sign_formula(poly, strict), [(1, [found]), (1, [sharp or weight, known.theorem])], [rate[1]]
            )
    return None


def _has_rule(frame: Frame, unknown: Term) -> bool:
    """Whether anything is known of how it changes from round to round."""
    if not frame.is_run or not frame.has_history(unknown.name) or "update" in frame.named:
        return True
    names = {"w/2", unknown.name}
    return any(not is_plain(known) and names & known.conclusion.free for known in frame.stated)


def _coincidences(poly: Poly) -> Iterator[Term]:
    """That two entries of a family are the same one, where the goal depends on their indices."""
    names = unknowns(poly)
    for one, other in combinations(names, 2):
        if one.op == other.op == "var" and one.name == other.name:
            yield from (
                eq(a, b) for a, b in zip(one.args, other.args, strict=True) if a is not b and {a, b} <= {*names}
            )


def _undecided(frame: Frame, condition: Term) -> Poly | None:
    """A quantity whose sign is open, and would help to settle the condition."""
    relation, quantity = comparison(condition)
    poly, context = frame.simplified(quantity)[0], frame.context
    sides = [poly, -poly] if relation == "eq" else [-poly if relation == "lt" else poly]
    if any(context.show(-side, True, 1) for side in sides) or (relation == "lt" and context.show(-poly, False, 1)):
        return None
    return next((side for side in sides if not context.show(side, False, 1)), None)
