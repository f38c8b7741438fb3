"""`let`: the author's own notation, and matching it against a formula."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from lark import Token, Tree

from ..kernel.terms import Term
from .syntax import FUNCTIONS, RANGED, Node, core, kind

#: For each parameter: the pattern's own index expression, such as t+1, and what stands in its place.
Matches: TypeAlias = list[tuple[str, Node, Node]]


@dataclass(frozen=True)
class Notation:
    """`name[parameters]`, or if there is a `pattern`, a row of LaTeX factors such as `w_i^{(t)}`."""

    name: str
    parameters: tuple[str, ...]
    #: The meaning, given the base of a bare `log`.
    meaning: Callable[[str], Term]
    pattern: tuple[Node, ...] = ()
    #: LaTeX that shadows one of the theory's names leaves it alone in plain syntax, so that two can be swapped.
    latex_only: bool = False

    def match(self, items: Sequence[Node]) -> tuple[Matches, Node | None] | None:
        """If the items begin with the pattern: the parameters' places, and any power left over on the last."""
        if not self.pattern or len(items) < len(self.pattern):
            return None
        *first, last = items[: len(self.pattern)]
        power = script(last, "sup") if script(self.pattern[-1], "sup") is None else None
        if power is not None:
            last = Tree("factor", [child for child in last.children if child is not power])
        found: Matches = []
        pairs = zip(self.pattern, [*first, last], strict=True)
        return (found, power) if all(self._unify(a, b, found, False) for a, b in pairs) else None

    def _unify(self, pattern: Node, actual: Node, found: Matches, inside: bool) -> bool:
        if inside:
            pattern, actual = core(pattern), core(actual)
            names = [token for token in _tokens(pattern) if token.type == "NAME"]
            if len(names) == 1 and names[0] in self.parameters and kind(pattern) in ("NAME", "sum"):
                found.append((str(names[0]), pattern, actual))
                return kind(actual) not in ("list", "range") and actual != "star"
            if kind(pattern) == "list" and kind(actual) == "term":
                actual = Tree("list", actual.children)
        if isinstance(pattern, Token) or isinstance(actual, Token):
            return isinstance(pattern, Token) and isinstance(actual, Token) and str(pattern) == str(actual)
        if kind(pattern) != kind(actual) or len(pattern.children) != len(actual.children):
            return False
        if kind(pattern) == "factor":
            left, right = ([node.children[0], *sorted(node.children[1:], key=kind)] for node in (pattern, actual))
            return all(self._unify(a, b, found, False) for a, b in zip(left, right, strict=True))
        return all(self._unify(a, b, found, True) for a, b in zip(pattern.children, actual.children, strict=True))


def script(factor: Node, which: str) -> Node | None:
    """A factor's `sub` or `sup`."""
    return (
        next((child for child in factor.children[1:] if kind(child) == which), None)
        if kind(factor) == "factor"
        else None
    )


def _tokens(node: Node) -> list[Token]:
    return [node] if isinstance(node, Token) else [token for child in node.children for token in _tokens(child)]


def names_in(node: Node) -> list[str]:
    return [str(token) for token in _tokens(node) if token.type == "NAME"]


def spelling(node: Node) -> str:
    """The letters and digits of a subscript that is part of a name, as in L_{best} or x_1."""
    return "".join(token for token in _tokens(node) if token.type in ("NAME", "DIGIT", "NUMBER"))


def with_whole_exponents(items: Sequence[Node]) -> list[Node]:
    """The grammar ends the exponent of `a^ln(x)` at `ln`. Give it the brackets that follow."""
    row: list[Node] = []
    for item in items:
        power = script(row[-1], "sup") if row and kind(item) == "factor" else None
        if power and kind(item.children[0]) == "group" and core(power.children[-1]) in (*FUNCTIONS, *RANGED):
            row[-1] = Tree("factor", [row[-1].children[0], Tree("sup", [*power.children, item])])
        else:
            row.append(item)
    return row
