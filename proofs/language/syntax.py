"""Text to parse trees. Both syntaxes give trees of one shape."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeAlias

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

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

#: Begins the name that a phrase in \text has. Only a `let` can give it a meaning.
WORDS = "words__"

_CONNECTIVES = ("for", "if", "when", "whenever", "where", "and", "or", "by", "since", "otherwise", "so", "then", "with")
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
    "neq": "\\ne ",
    "coloneqq": "=",
    "lt": "<",
    "gt": ">",
    "sqrt": "√",
    "lceil": "⌈",
    "rceil": "⌉",
    "lfloor": "⌊",
    "rfloor": "⌋",
    "div": "/",
    "langle": "⟨",
    "rangle": "⟩",
    "lbrace": "\\{",
    "rbrace": "\\}",
    "lg": "«log2»",
    "ast": "*",
    "star": "*",
    **{name: f"«{name}»" for name in (*FUNCTIONS, *RANGED, *GREEK.values(), "top") if name != "sqrt"},
    **{f"var{name}": f"«{name}»" for name in ("epsilon", "phi", "theta", "rho")},
}
_TEXT = r"\\(?:text(?:rm|sf|it|sc|bf|tt|normal)?|mathrm|mathit|mathsf|operatorname\*?|mbox)\s*\{([^{}$]*)\}"
_DECORATED = r"\\(?:wide|math)?(hat|tilde|bar|overline|cal|bb|bf|vec|boldsymbol|bm)\b\s*(?:\{\s*%s\s*\}|%s)"
#: Ranges under a sum: i \in [n], and i = 1, \dots, n.
_UP_TO = r"(\\tau|\b[A-Za-z])\s*\\in\s*\[\s*(\w)\s*\]"
_FROM_TO = r"(\\tau|\b[A-Za-z])\s*(?:=|\\in\s*\\\{)\s*(\d)\s*(?:,?\s*\\[lc]?dots[bc]?\s*,?|\.\.\.?)\s*(\w)(?:\s*\\\})?"
_LETTER = r"«?((?<=«)\w+|[A-Za-z])»?"


def is_latex(text: str) -> bool:
    return "\\" in text or "$" in text


def parse(text: str, names: Collection[str] = ()) -> Node:
    """A `chain` tree. In LaTeX, `names` are words that are not to be read as products of their letters."""
    if len(text) > LONGEST_FORMULA:
        raise BadInput(f"a formula has {len(text):,} characters; the limit is {LONGEST_FORMULA:,}")
    if "!=" in text or ("≠" in text and not is_latex(text)):
        raise BadInput(unsupported("\\ne"))
    clean = _paired_bars(_from_latex(text, names) if is_latex(text) else _from_unicode(text))
    depths = accumulate((char in "([{⟦") - (char in ")]}⟧") for char in clean)
    if max(depths, default=0) > DEEPEST_NESTING or re.search(
        r"(?:(?:\^|\*\*) *[-+]?[\w. ]+){30}|[÷√\s]{60}[÷√]", clean
    ):
        raise BadInput(f"a formula is nested more than {DEEPEST_NESTING} deep")
    try:
        return _parser("latex" if is_latex(text) else "plain").parse(clean)
    except UnexpectedInput as error:
        if command := re.search(r"«(\\\w+)»", clean):
            raise BadInput(unsupported(command[1])) from None
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        rest = clean[error.pos_in_stream or 0 :].translate(str.maketrans("⟦⟧", "||", "«»"))
        cause = "it ends too soon" if ended else f"unexpected {rest[:20].strip()!r}"
        raise BadInput(f"cannot read {text.strip()[:200]!r}: {cause}") from None


def unsupported(name: str) -> str:
    """Why a phrase or a LaTeX command, which only a `let` could give a meaning, cannot be read."""
    if name.startswith(WORDS):
        return f"the words `{name.removeprefix(WORDS).replace('_', ' ')}` have no meaning in a formula"
    if name == "\\ne":
        return "`not equal` is not supported; state the two cases, with < and with >"
    name = {"\\colon": ":", "\\hash": "\\#", "\\Vert": "\\|", "\\indicator": "\\mathbb{1}"}.get(name, name)
    return f"the LaTeX command {name} is not supported in a formula"


@cache
def _parser(syntax: str) -> Lark:
    grammar = Path(__file__).with_name(f"{syntax}.lark").read_text(encoding="utf-8")
    return Lark(grammar, start="chain", parser="lalr", lexer_callbacks={"NAME": _bare_name})


def _bare_name(token: Token) -> Token:
    return token.update(value=token.strip("«»").replace("'", "_prime"))


def _from_unicode(text: str) -> str:
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda match: f"^({match[0].translate(_RAISED)})", text)
    text = re.sub(r"([^\x00-\x7f])(?=\()", lambda match: match[1] + ("*" if match[1] in GREEK else ""), text)
    text = re.sub(r"([^\x00-\x7f])(_\w+|[₀-₉]+)?", _spelled, re.sub(r"log(?:₂|_2\b)", "log2 ", text))
    return text.translate(_LOWERED)


def _spelled(match: re.Match[str]) -> str:
    letter, suffix = match[1], match[2] or ""
    return (
        f" {GREEK[letter]}{suffix} " if letter in GREEK else (_SYMBOLS | {"√": " sqrt "}).get(letter, letter) + suffix
    )


def _from_latex(text: str, names: Collection[str]) -> str:
    text = re.sub(r"\\\\(\[[^]]*\])?|\\[,;:! ()\[\]]|[$&~]|\\(?:label|tag\*?|hspace)\{[^}]*\}", " ", text)
    text = re.sub(r"\\(?:left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z])\s*\.?", " ", text)
    text = re.sub(r"\\(?:arg|operatorname\*?\{arg\})\s*\\(min|max)", r"\\arg\1", text)
    text = re.sub(_UP_TO, r"1<=\1<=\2", re.sub(_FROM_TO, r"\2<=\1<=\3", text))
    text = re.sub(r"\\[lr]?Vert(?![A-Za-z])|\\\|", r"\\Vert ", text).replace("\\#", "\\hash ")
    text = re.sub(_TEXT, _name_in_text, text).replace("{,}", "")
    text = re.sub(r"\\([A-Za-z]+)", lambda match: _COMMANDS.get(match[1], match[0] + " "), text)
    text = "".join(
        f"«{GREEK[char]}»" if char in GREEK else char if char == "÷" else _SYMBOLS.get(char, char) for char in text
    )
    text = re.sub(_DECORATED % (_LETTER, _LETTER), _decorated, text)
    text = re.sub(r"\\math(?:bb|bf|ds|bbm)\s*(?:\{\s*1\s*\}|1)", r"\\indicator ", text)
    text = re.sub(r"\\[A-Za-z]+", r"«\g<0>»", text.replace("≠", "\\ne "))
    words = sorted((word for word in (*names, *FUNCTIONS) if len(word) > 1 and word.isalnum()), key=len, reverse=True)
    text = re.sub(f"«[^»]*»|({'|'.join(words)})", lambda match: f"«{match[1]}»" if match[1] else match[0], text)
    text = re.sub(r"\^\s*(?:\*|\{\s*\*\s*\})", "^«star»", text)
    text = re.sub(_LETTER + "'", r"«\1_prime»", text).replace("{}", " ").replace(":=", "=").replace(":", "«\\colon»")
    return text.rstrip().rstrip(".,;")


def _name_in_text(match: re.Match[str]) -> str:
    words = re.findall("[A-Za-z0-9]+", match[1])
    if match[1].strip() == "".join(words[:1]) and match[1].strip().lower() not in _CONNECTIVES:
        return f"«{words[0]}»" if words and words[0][0].isalpha() else f" {match[1]} "
    return f"«{WORDS}{'_'.join(words)}»" if words else match[1]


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
