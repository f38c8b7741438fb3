"""Parse trees to the kernel's terms."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import reduce

from lark import Tree

from ...reference.errors import BadInput
from ...reference.numbers import LARGEST_EXPONENT, exact
from ..kernel.errors import Invalid
from ..kernel.intervals import Enclosures
from ..kernel.polynomials import constant, normal
from ..kernel.printing import show
from ..kernel.terms import ONE, Symbol, Term, base_name, exp, ln, make, num, substitute, symbol, var
from ..kernel.theories import COLUMN, EXPERT, ROUND, ROW, theory
from .notation import Notation, names_in, script, spelling, with_whole_exponents
from .syntax import FUNCTIONS, RANGED, WORDS, Node, core, kind, unsupported

DEEPEST_TERM = 90
OUT_OF_SCOPE = "rates that vary with t, priors and bandit feedback are out of scope for now"

_RELATIONS = {"<=": "le", "<": "lt", "=": "eq", "==": "eq", ">=": "ge", ">": "gt"}
_RUN_RANGES = {**dict.fromkeys(("t", "s", "tau"), ROUND), **dict.fromkeys("ijk", EXPERT)}
_BRACKETS = ("group", "set")


@dataclass(frozen=True)
class Reader:
    about: str = "none"
    #: The variables and families that have a meaning.
    symbols: frozenset[Symbol] = frozenset()
    notations: tuple[Notation, ...] = ()
    #: What a bare `log` means: "e" or "2".
    base: str = "e"
    latex: bool = False
    bound: frozenset[str] = field(default=frozenset())

    def comparisons(self, chain: Node) -> tuple[Term, ...]:
        sides, relations = [self.term(side) for side in chain.children[::2]], chain.children[1::2]
        if not relations:
            raise BadInput(f"{show(sides[0])} is not a comparison; it needs one of < <= = >= >")
        return tuple(make(_RELATIONS[str(op)], a, b) for a, op, b in zip(sides, relations, sides[1:], strict=False))

    def term(self, node: Node) -> Term:
        result = self._term(core(node))
        if result.depth > DEEPEST_TERM:
            raise BadInput(f"a formula has more than {DEEPEST_TERM} operations inside one another")
        return result

    def _term(self, node: Node) -> Term:
        what = kind(node)
        if what in ("NUMBER", "DIGIT"):
            return num(exact(str(node)))
        if what == "NAME":
            return self._row([Tree("factor", [node])])
        parts = getattr(node, "children", [])
        if what == "sum":
            return self._signed(parts)
        if what in ("term", "factor"):
            return self._row(parts if what == "term" else [node])
        if self.latex and (noted := self._noted([Tree("factor", [node])])) is not None:
            return noted[0]
        if what == "index":
            return self._named(str(parts[0]), self._list(parts[1]))
        if what in (*_BRACKETS, "numerator"):
            return self.term(parts[0])
        if what in ("bars", "ceiling", "floor"):
            return self._function({"bars": "abs", "ceiling": "ceil"}.get(what, what), [self.term(parts[0])])
        if what == "fraction":
            return self.term(parts[0]) / self.term(parts[1])
        if what == "root":
            inside = self.term(parts[-1])
            return make("sqrt", inside) if len(parts) == 1 else _power(inside, ONE / self.term(parts[0]))
        if what == "angles":
            raise BadInput("an inner product needs a `let` that gives it as a sum")
        raise BadInput("a list or a comparison stands where a number should")

    def _list(self, node: Node) -> list[Term]:
        node = core(node)
        return [self.term(part) for part in (node.children if kind(node) == "list" else [node])]

    def _signed(self, parts: Sequence[Node]) -> Term:
        result, sign = None, "+"
        for part in parts:
            if kind(part) == "SIGN":
                sign = str(part)
            elif result is None:
                result = negated(self.term(part)) if sign == "-" else self.term(part)
            elif sign == "+":
                result = make("add", *(result.args if result.op == "add" else [result]), self.term(part))
            else:
                result = result - self.term(part)
        return result or num(0)

    def _row(self, items: Sequence[Node]) -> Term:
        """Factors side by side, or joined by * and /."""
        items = items if self.latex else with_whole_exponents(items)
        result, rest = self._operand(items)
        divided = False
        while rest:
            joint = kind(rest[0]) if kind(rest[0]) in ("TIMES", "OVER") else ""
            before, rest = items[len(items) - len(rest) - 1], rest[bool(joint) :]
            operand, after = self._operand(rest)
            if not joint:
                self._check_juxtaposed(result, operand, divided, before, rest[0])
            result, divided, rest = result / operand if joint == "OVER" else result * operand, joint == "OVER", after
        return result

    def _check_juxtaposed(self, left: Term, right: Term, divided: bool, before: Node, item: Node) -> None:
        if divided:
            raise _two_readings(left * right, left.args[0] / (left.args[1] * right))
        base, next_base = before.children[0], item.children[0]
        if kind(next_base) == "NUMBER" and kind(base) in ("NUMBER", "NAME"):
            raise BadInput(f"an operator is missing between {show(left)} and {show(right)}")
        if kind(core(before)) == "NUMBER" and kind(next_base) == "fraction" and all(x.op == "num" for x in right.args):
            raise _two_readings(left * right, left + right)
        if self.latex:
            argument = core(next_base.children[0]) if kind(next_base) == "group" else next_base
            if kind(base) == "NAME" and argument is not next_base and kind(argument) in ("NAME", "NUMBER"):
                raise BadInput(f"{base}({argument}) looks like a function; define it with `let`, or write \\cdot")
            return
        if (power := script(before, "sup")) and left.op in ("pow", "exp") and not _bracketed(power):
            raise _two_readings(left * right, make(left.op, *left.args[:-1], left.args[-1] * right))
        if kind(core(before)) == "NAME" and kind(next_base) == "group":
            close = get_close_matches(str(base), (*FUNCTIONS, *RANGED), 1)
            hint = (
                f"did you mean {close[0]}?" if close else f"for a product write {base}*(...), for an index {base}[...]"
            )
            raise BadInput(f"there is no function {base}; {hint}")

    def _noted(self, items: Sequence[Node]) -> tuple[Term, Sequence[Node]] | None:
        """The meaning of the longest, and then the latest, notation with which a row begins; and the rest."""
        for notation in sorted(self.notations, key=lambda notation: len(notation.pattern))[::-1]:
            if notation.name not in self.bound and (found := notation.match(items)):
                places = [(name, tidy(self.term(node) - self._offset(name, own))) for name, own, node in found[0]]
                if len(set(places)) == len(dict(places)):
                    meaning = filled(notation.meaning(self.base), dict(places))
                    return self._raised(meaning, found[1]), items[len(notation.pattern) :]
        return None

    def _operand(self, items: Sequence[Node]) -> tuple[Term, Sequence[Node]]:
        """The first operand of a row, and the items after it."""
        if not items or kind(items[0]) in ("TIMES", "OVER"):
            raise BadInput("a function or an operator has nothing to act on")
        if kind(items[0]) == "SIGN":
            operand, rest = self._operand(items[1:])
            return negated(operand) if items[0] == "-" else operand, rest
        if (noted := self._noted(items)) is not None:
            return noted
        head, *scripts = items[0].children
        if len({kind(part) for part in scripts}) < len(scripts):
            raise BadInput("a symbol has two subscripts or two superscripts; add braces")
        if kind(head) == "NAME" and head in (*FUNCTIONS, *RANGED):
            return self._applied(items)
        sub, sup = script(items[0], "sub"), script(items[0], "sup")
        if kind(head) != "NAME":
            if sub is not None:
                raise BadInput("only a name can have a subscript")
            return self._raised(self.term(head), sup), items[1:]
        name = str(head)
        if name.startswith((WORDS, "\\")) and not self._arities(name):
            raise BadInput(unsupported(name))
        if sup is not None and names_in(sup) == ["star"]:
            name, sup = f"{name}_star", None
        if self.latex and sup is not None and self._is_time(name, sub, core(sup.children[0])):
            raise BadInput(f"the superscript on {name} may be a round; say so as in: let $w_i^{{(t)}}$ = w[t-1,i]")
        return self._raised(self._subscripted(name, sub), sup), items[1:]

    def _is_time(self, name: str, sub: Node | None, raised: Node) -> bool:
        """In notes on learning, M^T and w_i^{(t+1)} are not powers."""
        if self.about == "none" or name == "e":
            return False
        is_bracketed = kind(raised) == "group" and (sub is not None or set(names_in(raised)) <= {"t", "T"})
        return is_bracketed or (raised in ("t", "T") and name in theory(self.about).totals)

    def _offset(self, name: str, own: Node) -> Term:
        offset = normal(Reader(latex=True).term(own) - var(name))
        if offset.constant is None:
            raise BadInput(f"an index in a `let` must be a name plus or minus a number, such as {name}+1")
        return offset.term

    def _raised(self, base: Term, sup: Node | None) -> Term:
        if sup is None:
            return base
        exponent = self._row(sup.children) if not self.latex else self.term(sup.children[0])
        return exp(exponent) if base.op == "e" else _power(base, exponent)

    def _arities(self, name: str) -> set[int]:
        own = {len(item.parameters) for item in self.notations if item.name == name and not item.pattern}
        return own | {int(known.partition("/")[2] or 0) for known in self.symbols if base_name(known) == name}

    def _subscripted(self, name: str, sub: Node | None) -> Term:
        if sub is None:
            return self._named(name, [])
        inside = core(sub.children[0])
        for joined in (f"{name}_{spelling(sub)}", name + spelling(sub)):
            if 0 in self._arities(joined) and kind(inside) != "sum":
                return self._named(joined, [])
        if kind(inside) == "term" and len(inside.children) in self._arities(name) - {1}:
            return self._named(name, [self.term(part) for part in inside.children])
        varies = not set(names_in(sub)).isdisjoint(self.bound | ({"t", "i"} if self.about != "none" else set()))
        if self._arities(name) - {0} or varies:
            return self._named(name, self._list(inside))
        shifts = "".join({"+": "_plus_", "-": "_minus_"}.get(token, token) for token in sub.scan_values(bool))
        return self._named(re.sub(r"\W", "_", f"{name}_{shifts}"), [])

    def _named(self, name: str, indices: list[Term]) -> Term:
        if name in self.bound and not indices:
            return var(name)
        for notation in reversed(self.notations):
            if notation.name == name and not notation.pattern and len(notation.parameters) == len(indices):
                return filled(notation.meaning(self.base), dict(zip(notation.parameters, indices, strict=True)))
        arities = self._arities(name)
        if symbol(name, len(indices)) in self.symbols or not (indices or arities):
            if name == "integer":
                raise BadInput("`integer` cannot name a variable")
            if name not in self.symbols and name == "pi":
                raise BadInput("the constant pi is not supported; to use pi as a variable, declare it with `real`")
            if name not in self.symbols and (call := re.fullmatch("(ln|log|sqrt)([A-Za-z])", name)):
                raise BadInput(f"{name} would be one variable; write {call[1]}({call[2]})")
            return make("e") if name == "e" else var(name, *indices)
        if name in ("epsilon", "eta", "beta") and self.about != "none":
            raise BadInput(f"{name} has an index here, but {OUT_OF_SCOPE}")
        if arities:
            count = "1 index" if max(arities) == 1 else f"{max(arities)} indices"
            raise BadInput(f"{name} takes {count}, not {len(indices)}" + "; other notation needs a `let`" * self.latex)
        families = sorted(base_name(known) for known in self.symbols if "/" in known)
        known = f"the indexed names are {', '.join(families)}" if families else "indexed names need `about` or `let`"
        raise BadInput(
            f"{name} with an index has no meaning here: {known}" + "; add others with `let`" * bool(families)
        )

    def _applied(self, items: Sequence[Node]) -> tuple[Term, Sequence[Node]]:
        name, sub, sup = str(items[0].children[0]), script(items[0], "sub"), script(items[0], "sup")
        if name in RANGED and sub is not None:
            index, first, last = self._range(name, core(sub.children[0]), sup)
            return _ranged(name, replace(self, bound=self.bound | {index})._row(items[1:]), index, first, last), []
        if len(items) < 2 or kind(items[1]) != "factor":
            raise BadInput(f"{name} has nothing to act on; write {name}(...)")
        head, power, rest = core(items[1].children[0]), script(items[1], "sup"), items[2:]
        if kind(head) in _BRACKETS:
            parts = head.children[0].children
            if name in RANGED and len(parts) == 4 and not self.latex and self._is_index(name, parts):
                index = str(core(parts[1]))
                body = replace(self, bound=self.bound | {index}).term(parts[0])
                return self._raised(_ranged(name, body, index, self.term(parts[2]), self.term(parts[3])), power), rest
            args = [self.term(part) for part in parts]
            value = self._function(name, args, sub)
            if power is not None and self.latex and name in ("ln", "log", "log2"):
                # \ln(n)^2 is used in both senses, but \ln(1-x)^m only for the logarithm of a power.
                inner = self._function(name, [self._raised(args[0], power)], sub)
                if not self.term(power.children[0]).free:
                    raise _two_readings(self._raised(value, power), inner)
                value, power = inner, None
            return self._raised(self._raised(value, power), sup), rest
        argument, rest = self._operand(items[1:])
        value = self._function(name, [argument], sub)
        if rest and kind(rest[0]) == "OVER" and argument.op == "num":
            below, after = self._operand(rest[1:])
            if argument is ONE and name.startswith("l"):
                return self._function(name, [argument / below], sub), after
            raise _two_readings(value / below, self._function(name, [argument / below], sub))
        follows = rest and kind(rest[0]) == "factor" and rest[0].children[0] not in (*FUNCTIONS, *RANGED)
        if follows and kind(items[1].children[0]) != "braces":
            beside, _ = self._operand(rest)
            raise _two_readings(value * beside, self._function(name, [argument * beside], sub))
        return self._raised(value, sup), rest

    def _is_index(self, name: str, parts: Sequence[Node]) -> bool:
        """min(a, b, c, d) is a minimum of four, unless b is a name that a uses."""
        return kind(core(parts[1])) == "NAME" and (name not in FUNCTIONS or core(parts[1]) in names_in(parts[0]))

    def _range(self, name: str, below: Node, sup: Node | None) -> tuple[str, Term, Term]:
        usual = {} if self.about == "none" else {"i": ROW, "j": COLUMN} if self.about == "game" else _RUN_RANGES
        if kind(below) == "NAME" and str(below) in usual:
            first, last = usual[str(below)]
            return str(below), first, last if sup is None else self.term(sup.children[0])
        parts = [core(part) for part in below.children] if kind(below) == "range" else []
        signs = [str(sign) for sign in parts[1::2]]
        if signs == ["="] and kind(parts[0]) == "NAME" and sup is not None:
            return str(parts[0]), self.term(parts[2]), self.term(sup.children[0])
        if signs in (["<="], ["<"]) and kind(parts[0]) == "NAME":
            return str(parts[0]), ONE, self.term(parts[2]) - 1 if signs == ["<"] else self.term(parts[2])
        if signs == ["<=", "<="] and kind(parts[2]) == "NAME":
            return str(parts[2]), self.term(parts[0]), self.term(parts[4])
        raise BadInput(f"\\{name} needs its range, as in \\{name}_{{t=1}}^T")

    def _function(self, name: str, args: list[Term], sub: Node | None = None) -> Term:
        if name in ("min", "max") and len(args) > 1:
            return reduce(lambda a, b: make(name, a, b), args)
        if name in RANGED:
            raise BadInput(
                f"write {name}(EXPR, index, first, last)" + (f" or {name}(a, b)" if name in FUNCTIONS else "")
            )
        if len(args) != 1 or (sub is not None and name != "log"):
            raise BadInput(f"{name} takes one argument" + ("" if sub is None else " and no subscript"))
        if name == "log":
            base = self.term(sub.children[0]) if sub is not None else num(2) if self.base == "2" else make("e")
            return ln(*args) if base.op == "e" else make("log2", *args) if base is num(2) else ln(*args) / ln(base)
        return -make("ceil", -args[0]) if name == "floor" else make(name, *args)


def _bracketed(sup: Node) -> bool:
    return kind(core(sup.children[-1])) in _BRACKETS


def negated(term: Term) -> Term:
    """The sign goes on a product's first factor, which is how it prints."""
    return make(term.op, negated(term.args[0]), *term.args[1:]) if term.op in ("mul", "div") else -term


def _ranged(name: str, body: Term, index: str, first: Term, last: Term) -> Term:
    if index in (*FUNCTIONS, *RANGED, "e", "integer"):
        raise BadInput(f"{index} cannot name an index")
    op = {"min": "least", "max": "greatest", "argmax": "argmin"}.get(name, name)
    return make(op, -body if name == "argmax" else body, first, last, name=index)


def _power(base: Term, exponent: Term) -> Term:
    try:
        size = None if exponent.free else max(end.copy_abs() for end in Enclosures(12).of(exponent))
        grown = None if size is None or base.free else Enclosures(12).of(make("abs", base) ** exponent)[1].adjusted()
    except Invalid:
        return base**exponent
    if size is not None and size > 10**6:
        raise BadInput(f"the exponent {show(exponent)[:60]} is beyond the limit of 1,000,000")
    if grown is not None and abs(grown) > LARGEST_EXPONENT and not base.free and normal(base).terms:
        raise BadInput(f"{show(base**exponent)[:60]} is beyond the limit of 10^{LARGEST_EXPONENT} or its reciprocal")
    return base**exponent


def _two_readings(first: Term, second: Term) -> BadInput:
    return BadInput(f"this can be read as {show(first)} or as {show(second)}; add brackets to say which")


def tidy(index: Term) -> Term:
    """t + 1 - 1 as t."""
    poly = normal(index)
    shift = poly.terms.get((), 0)
    rest = (poly - constant(shift)).term
    if poly.constant is not None or rest.op != "var":
        return poly.term if poly.constant is not None else index
    return rest + shift if shift > 0 else rest - (-shift) if shift else rest


def filled(meaning: Term, places: Mapping[str, Term]) -> Term:
    seen: dict[Term, Term] = {}

    def tidied(term: Term) -> Term:
        if term not in seen and term.args:
            args = [tidy(arg) if term.op == "var" else arg for arg in map(tidied, term.args)]
            seen[term] = make(term.op, *args, name=term.name)
        return seen.get(term, term)

    return tidied(substitute(meaning, places))
