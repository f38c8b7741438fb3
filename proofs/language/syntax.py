"""Text to parse trees. Both syntaxes give trees of one shape."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeAlias

from lark import Lark, Token, Tree, UnexpectedInput

from ...reference.errors import BadInput

#: A lark Tree or Token.
Node: TypeAlias = Any

LONGEST_FORMULA = 4000
DEEPEST_NESTING = 30
FUNCTIONS = ("ln", "log2", "log", "exp", "sqrt", "abs", "cosh", "sinh", "tanh", "ceil", "floor", "min", "max")
RANGED = ("sum", "prod", "argmin", "argmax", "min", "max")
GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξρστυφχψωπ"
}
GREEK |= {letter.upper(): name.title() for letter, name in GREEK.items() if letter in "γδθλξφψω"}
GREEK |= {"ϵ": "epsilon", "ϕ": "phi", "ℓ": "ell"}

_SYMBOLS = {"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "∗": "*"}
_SYMBOLS |= {"½": "(1/2)", "¼": "(1/4)", "¾": "(3/4)", "\u200b": "", "\ufeff": "", "÷": "/"}
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_LOWERED = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_COMMANDS = {
    **dict.fromkeys(("le", "leq", "leqslant", "leqq"), "<="),
    **dict.fromkeys(("ge", "geq", "geqslant", "geqq"), ">="),
    **dict.fromkeys(("frac", "tfrac", "dfrac", "cfrac", "nicefrac", "sfrac"), "÷"),
    **dict.fromkeys(("cdot", "times"), "*"),
    **dict.fromkeys(("vert", "lvert", "rvert"), "|"),
    **dict.fromkeys(("quad", "qquad", "displaystyle", "textstyle", "limits", "nolimits", "nonumber", "notag"), " "),
    "lt": "<", "gt": ">", "sqrt": "√", "lceil": "⌈", "rceil": "⌉", "lfloor": "⌊", "rfloor": "⌋", "div": "/",
    "langle": "⟨", "rangle": "⟩", "lbrace": "\\{", "rbrace": "\\}", "lg": "«log2»", "ast": "*", "star": "*",
    **{name: f"«{name}»" for name in (*FUNCTIONS, *RANGED, *GREEK.values(), "top") if name != "sqrt"},
    **{f"var{name}": f"«{name}»" for name in ("epsilon", "phi", "theta", "rho")},
}
_WORD = r"\\(?:text|textrm|textsf|textit|textsc|mathrm|mathit|mathsf|operatorname\*?|mbox)\s*\{\s*([A-Za-z]\w*)\s*\}"
_DECORATED = r"\\(?:wide|math)?(hat|tilde|bar|overline|cal|bb|bf|vec|boldsymbol|bm)\b\s*(?:\{\s*%s\s*\}|%s)"
_LETTER = r"«?((?<=«)\w+|[A-Za-z])»?"


def is_latex(text: str) -> bool:
    return "\\" in text or "$" in text


def parse(text: str, names: Collection[str] = ()) -> Node:
    """A `chain` tree. In LaTeX, `names` are words that are not to be read as products of their letters."""
    if len(text) > LONGEST_FORMULA:
        raise BadInput(f"a formula has {len(text):,} characters; the limit is {LONGEST_FORMULA:,}")
    if re.search(r"!=|≠|\\neq?\b", text):
        raise BadInput("`not equal` is not supported; state the two cases, with < and with >")
    clean = _paired_bars(_from_latex(text, names) if is_latex(text) else _from_unicode(text))
    depths = accumulate((char in "([{⟦") - (char in ")]}⟧") for char in clean)
    if max(depths, default=0) > DEEPEST_NESTING or re.search(r"(?:(?:\^|\*\*)[-+\w. ]+){30}|[÷√\s]{60}[÷√]", clean):
        raise BadInput(f"a formula is nested more than {DEEPEST_NESTING} deep")
    try:
        return _parser("latex" if is_latex(text) else "plain").parse(clean)
    except UnexpectedInput as error:
        ended = getattr(error, "token", None) is not None and error.token.type == "$END"  # type: ignore[attr-defined]
        rest = clean[error.pos_in_stream or 0 :].translate(str.maketrans("⟦⟧", "||", "«»"))
        cause = "it ends too soon" if ended else f"unexpected {rest[:20].strip()!r}"
        raise BadInput(f"cannot read {text.strip()[:200]!r}: {cause}") from None


@cache
def _parser(syntax: str) -> Lark:
    grammar = Path(__file__).with_name(f"{syntax}.lark").read_text(encoding="utf-8")
    return Lark(grammar, start="chain", parser="lalr", lexer_callbacks={"NAME": _bare_name})


def _bare_name(token: Token) -> Token:
    return token.update(value=token.strip("«»").replace("'", "_prime"))


def _from_unicode(text: str) -> str:
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda match: f"^({match[0].translate(_RAISED)})", text)
    text = re.sub(r"([^\x00-\x7f])(?=\()", lambda match: match[1] + ("*" if match[1] in GREEK else ""), text)
    text = re.sub(r"([^\x00-\x7f])(_\w+|[₀-₉]+)?", _spelled, text.replace("log₂", "log2 "))
    return text.translate(_LOWERED)


def _spelled(match: re.Match[str]) -> str:
    letter, suffix = match[1], match[2] or ""
    return (
        f" {GREEK[letter]}{suffix} " if letter in GREEK else (_SYMBOLS | {"√": " sqrt "}).get(letter, letter) + suffix
    )


def _from_latex(text: str, names: Collection[str]) -> str:
    text = re.sub(r"\\\\(\[[^]]*\])?|\\[,;:! ()\[\]]|[$&~]|\\(?:label|tag\*?|hspace)\{[^}]*\}", " ", text)
    text = re.sub(r"\\(?:left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z])\s*\.?", " ", text)
    text = re.sub(r"\\arg\s*\\(min|max)", r"\\arg\1", text)
    text = re.sub(_WORD, r"«\1»", text).replace("{,}", "")
    text = re.sub(r"\\([A-Za-z]+)", lambda match: _COMMANDS.get(match[1], match[0] + " "), text)
    text = "".join(
        f"«{GREEK[char]}»" if char in GREEK else char if char == "÷" else _SYMBOLS.get(char, char) for char in text
    )
    text = re.sub(_DECORATED % (_LETTER, _LETTER), _decorated, text)
    if unknown := re.search(r"\\[A-Za-z]+", text):
        raise BadInput(f"the LaTeX command {unknown[0]} is not supported in a formula")
    words = sorted((word for word in (*names, *FUNCTIONS) if len(word) > 1 and word.isalnum()), key=len, reverse=True)
    text = re.sub(f"«[^»]*»|({'|'.join(words)})", lambda match: f"«{match[1]}»" if match[1] else match[0], text)
    text = re.sub(r"\^\s*(?:\*|\{\s*\*\s*\})", "^«star»", text)
    text = re.sub(_LETTER + "'", r"«\1_prime»", text).replace("{}", " ")
    return text.rstrip().rstrip(".,;")


def _decorated(match: re.Match[str]) -> str:
    name = match[2] or match[3]
    return f"«{name}»" if match[1] in ("bf", "vec", "boldsymbol", "bm") else f"«{name}_{match[1]}»"


def _paired_bars(text: str) -> str:
    """A bar closes if one is open and an operand comes just before it."""
    result, opened, last = [], 0, ""
    for char in text:
        if char == "|":
            closes = opened > 0 and last not in "+-*/^(,[{⟦<=>"
            char, opened = ("⟧", opened - 1) if closes else ("⟦", opened + 1)
        result.append(char)
        last = last if char.isspace() else char
    return "".join(result)


def kind(node: Node) -> str:
    return str(node.data if isinstance(node, Tree) else node.type)


def core(node: Node) -> Node:
    """What is left of a tree without the layers that hold just one thing."""
    while kind(node) in ("chain", "sum", "term", "factor", "list", "argument", "braces") and len(node.children) == 1:
        node = node.children[0]
    return node


def split_top_level(text: str, separator: str = ",") -> list[str]:
    """Split where no bracket and no $...$ is open."""
    parts, depth, in_math = [""], 0, False
    for position, char in enumerate(text):
        depth += (char in "([{") - (char in ")]}")
        in_math ^= char == "$"
        if char == separator and not depth and not in_math and text[position - 1] != "\\":
            parts.append("")
        else:
            parts[-1] += char
    return [part.strip() for part in parts]
