"""Side conditions as authors state them: beside a formula, or in the sentence that holds it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....reference.errors import BadInput
from ...kernel.terms import Symbol, Term
from ..scope import Scope
from ..syntax import split_top_level
from .displays import Inline, Prose
from .layout import RELATION

_NAME = r"(?:\\[A-Za-z]+|\w)"
_NAMES = rf"{_NAME}(?:\s*,\s*{_NAME})*"
_DOTS = r"(?:\\[lc]?dots[bc]?|\.\.\.?|…)"
#: Every round or every expert, which a free t or i means anyway.
_EVERY = re.compile(
    rf"[tij]\s*(?:=|\\in)\s*(?:\[\s*\w\s*\]|(?:\\{{)?\s*[01]\s*,(?:\s*[12]\s*,)?\s*{_DOTS}\s*,?\s*\w(?:\s*-\s*1)?\s*(?:\\}})?)"
)
_INTERVAL = re.compile(r"(.+?)(?:\\in|∈)\s*([(\[])(.+)([)\]])")
_LESS = r"(?:<|≤|\\le(?:q|qslant)?(?![a-z]))"
_BETWEEN_TWO = re.compile(rf"([\d./ -]+{_LESS})\s*({_NAME}\s*,\s*{_NAMES})\s*({_LESS}[\d./ -]+)")
_NUMBERS = re.compile(rf"({_NAMES})\s*\\in\s*\\math(?:bb|bf)\s*\{{?\s*([RNZ])\s*\}}?")

_SETS_UP = {"let", "suppose", "assume", "fix", "consider", "set", "choose", "take", "pick"}
_TESTS = {"if", "when", "whenever", "provided"}
_CUES = {*_SETS_UP, *_TESTS, "for", "with", "where", "given", "since", "because", "as", "assuming", "at"}
_CUES |= {"setting", "choosing", "taking", "picking", "plugging", "substituting", "using"}
_BETWEEN = {"all", "any", "every", "each", "that", "real", "number", "numbers", "a", "an", "in", "now", "also", "the"}
_BETWEEN |= {"parameter", "learning", "rate", "penalty", "step", "size", "value", "fixed", "choice", "of", "long"}
#: "If we add these" is a move in the proof; "if we err" is a condition.
_MOVES = "take|sum|add|apply|plug|put|combine|set|choose|let|write|define|denote|use|divide|multiply|substitute|now"
_IN_WORDS = re.compile(
    r"\b(?:if|when|whenever|suppose|assume|(?:each|every|any) time|rounds? (?:\$ )?(?:in which|where))\b"
    rf"(?! (?:that )?\$| (?:we|you|one) (?:{_MOVES}))|\b(?:on|in|after|for) (?:a|each|every|any) mistake"
)
_VAGUE = re.compile(
    r"\b(?:small|large|near|close|enough|sufficiently|between|range|interval|positive|(?:non)?negative|at most|at least"
    r"|(?:less|more|greater) than)\b|\b(?:in|on) \$"
)
_BRACKETED = re.compile(
    r"(?:\\left)?[(\[]\s*(\\\w+\{\s*(?:for|if|when|whenever|where)\b[a-z ]*\})?(.*?)(?:\\right)?[)\]]"
)


def spelled_out(text: str) -> tuple[list[str], list[str]]:
    """A condition as comparisons, and the names that it says are integers."""
    text = _EVERY.sub("", re.sub(r"\\(?:left|right)(?![A-Za-z])|\\[,;! ]|\\forall", " ", text)).strip()
    if numbers := _NUMBERS.fullmatch(text):
        names = [f"${name}$" for name in split_top_level(numbers[1])]
        return [f"{name} >= 1" for name in names if numbers[2] == "N"], names * (numbers[2] != "R")
    if (interval := _INTERVAL.fullmatch(text)) and len(ends := split_top_level(interval[3])) == 2:
        low = "" if "\\infty" in ends[0] else f"{ends[0]} {'<=' if interval[2] == '[' else '<'} "
        high = "" if "\\infty" in ends[1] else f" {'<=' if interval[4] == ']' else '<'} {ends[1]}"
        return [f"${low}{name}{high}$" for name in split_top_level(interval[1]) if low or high], []
    if (both := _BETWEEN_TWO.fullmatch(text)) is not None:
        return [f"${both[1]} {name} {both[3]}$" for name in split_top_level(both[2])], []
    parts = [part for part in split_top_level(text) if part]
    bare = [part for part in parts if re.fullmatch(_NAME, part)]
    if len(bare) == len(parts):
        return [], []
    if bare and (shared := re.fullmatch(rf"{_NAME}\s*((?:{RELATION.pattern}).*)", parts[-1])):
        parts = [f"{part} {shared[1]}" if part in bare else part for part in parts]
    return [f"${part}$" for part in parts], []


def inputs_of(scope: Scope, symbols: frozenset[Symbol]) -> frozenset[Symbol]:
    """Those that are chosen freely, and so can be set: not what a run or a game produces."""
    produced = {*scope.theory.symbols, *scope.families} - {"epsilon", "n", "T", "rows", "columns"}
    return symbols - produced


def subject(scope: Scope, comparisons: Sequence[Term]) -> Symbol | None:
    """The variable that the comparisons only set or bound, if that is all they do."""
    free = frozenset().union(*(comparison.free for comparison in comparisons))
    sides = [comparisons[0].args[0], *(comparison.args[1] for comparison in comparisons)]
    for side in sides if inputs_of(scope, free) == free else ():
        variable = side.args[0] if side.op == "abs" else side
        if variable.op == "var" and sum(variable.name in other.free for other in sides) == 1:
            return variable.name
    return None


def read(scope: Scope, text: str) -> list[tuple[str, tuple[Term, ...]]] | None:
    try:
        return [(part, scope.comparisons(part)("e")) for part in spelled_out(text)[0]]
    except BadInput:
        return None


def is_setting(scope: Scope, text: str) -> bool:
    parts = read(scope, text)
    return parts is not None and all(subject(scope, comparisons) for _, comparisons in parts)


class _Cue(NamedTuple):
    """One use of a word that announces conditions."""

    word: str


def unbracketed(scope: Scope, text: str) -> str:
    """What stands in brackets beside a formula is a condition if it says so or bounds a variable; else a reason."""
    if (match := _BRACKETED.fullmatch(text)) is None:
        return text
    return match[2] if match[1] or is_setting(scope, match[2]) else ""


def _sentences(prose: Prose) -> list[Prose]:
    sentences: list[Prose] = [[]]
    for item in prose:
        if item in (".", "?", "!"):
            sentences.append([])
        else:
            sentences[-1].append(item.lower() if isinstance(item, str) else item)
    return sentences


def _cued(sentence: Prose, cues: set[str]) -> Iterator[tuple[_Cue, Inline]]:
    """Each inline formula that follows one of the cues, with the cue."""
    cue, listing = None, False
    for item in sentence:
        if isinstance(item, Inline):
            listing = True
            if cue is not None:
                yield cue, item
        elif item in cues:
            cue, listing = _Cue(item), False
        elif item not in _BETWEEN and not (listing and item in ("and", "satisfy", "satisfying", "such", "be")):
            cue = None


def _surroundings(before: Prose, after: Prose) -> tuple[list[Prose], Prose, Prose]:
    """The earlier sentences, and the two ends of the display's own. The end counts only if it begins as a condition."""
    *earlier, lead = _sentences(before[-400:])
    rest = [item for item in _sentences(after[:100])[0] if item not in (",", "which", "holds", "valid", "is", "true")]
    continues = rest and rest[0] in {*_TESTS, "for", "where", "as", "assuming"} and not str(after[0]).istitle()
    return earlier, lead, rest if continues else []


def in_prose(scope: Scope, free: frozenset[Symbol], before: Prose, after: Prose) -> list[Inline]:
    """The inline formulas that the text sets as conditions on a formula with these free symbols."""
    earlier, lead, rest = _surroundings(before, after)
    # A later sentence or clause that sets the same variable replaces an earlier one.
    groups = [*(_cued(sentence, _SETS_UP) for sentence in earlier), [*_cued(lead, _CUES), *_cued(rest, _CUES)]]
    of_run = inputs_of(scope, free) != free
    relevant = free | (inputs_of(scope, frozenset(scope.theory.symbols)) if of_run else frozenset())
    chosen: dict[Symbol | None, list[Inline]] = {}
    for group in groups:
        found: dict[Symbol | None, list[Inline]] = {}
        cues: dict[Symbol | None, _Cue] = {}
        for cue, inline in group:
            for _, comparisons in read(scope, inline.text) or ():
                name = subject(scope, comparisons)
                used = frozenset().union(*(comparison.free for comparison in comparisons))
                if cue is not cues.get(name, cue) and cue.word != "with":
                    found.pop(name, None)
                cues[name] = cue
                if name in relevant or (name is None and cue.word in _TESTS and used <= free.union(scope.symbols)):
                    found.setdefault(name, []).append(inline)
        chosen |= found
    return list(dict.fromkeys(inline for inlines in chosen.values() for inline in inlines))


def in_words(before: Prose, after: Prose, *, of_one_round: bool) -> str | None:
    """Words near a formula that seem to limit it: to some rounds, or to some range of values."""
    earlier, lead, rest = _surroundings(before, after)
    supposed = [sentence for sentence in earlier[-1:] if sentence[:1] in (["suppose"], ["assume"], ["consider"])]
    for sentence in (lead, rest, *supposed):
        text = " ".join(item if isinstance(item, str) else "$" for item in sentence)
        if match := (_IN_WORDS if of_one_round else _VAGUE).search(text):
            return text[match.start() :][:60].replace("$", "...").replace(" ,", ",")
    return None
