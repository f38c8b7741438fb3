"""Exact numbers: reading them as people write them, and enclosing those that are not rational."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real

from .errors import BadInput

#: `1e999999999` is eleven characters to type and gigabytes to hold.
LARGEST_EXPONENT = 10_000
LONGEST_NUMBER = 100_000

_DECIMAL = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE](?P<exponent>[+-]?\d+))?", re.ASCII)
_AS_TYPED = str.maketrans({"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\N{FRACTION SLASH}": "/"})


@dataclass(frozen=True)
class Enclosure:
    """A real number that lies between two rationals, both included."""

    lower: Fraction
    upper: Fraction

    def __contains__(self, value: Fraction) -> bool:
        return self.lower <= value <= self.upper

    def __float__(self) -> float:
        return float((self.lower + self.upper) / 2)


def exact(value: object, name: str | None = None) -> Fraction:
    """A number, or text such as `1/3`, `0.1` or `1e400`, as a Fraction. A float is read as it prints."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if hasattr(value, "item") and not isinstance(value, Real | str) and getattr(value, "ndim", None) == 0:
        return exact(value.item(), name)
    try:
        if not isinstance(value, str | Real | Decimal):
            raise BadInput(f"{value!r:.40} is not a number")
        return _parse(str(value))
    except BadInput as error:
        raise BadInput(f"{name}: {error.cause}" if name else error.cause) from None


def exact_row(values: Iterable[object], name: str | None = None) -> tuple[Fraction, ...]:
    return tuple(exact(value, name) for value in values)


def integer_text(value: int) -> str:
    """An integer's digits at any length: `str(int)` stops at 4,300 digits, and takes quadratic time."""
    if value.bit_length() < 14_000:
        return str(value)
    from flint import fmpz

    return str(fmpz(value))


def rational_text(value: Fraction) -> str:
    """`p/q`, or `p` alone."""
    return integer_text(value.numerator) + (f"/{integer_text(value.denominator)}" if value.denominator > 1 else "")


def _parse(text: str) -> Fraction:
    if len(text) > LONGEST_NUMBER:
        raise BadInput(f"a number has more than {LONGEST_NUMBER:,} characters")
    parts = [part.strip() for part in text.translate(_AS_TYPED).split("/", 1)]
    for part in parts:
        match = _DECIMAL.fullmatch(part)
        if match is None:
            finite = "finite " if part.lower().lstrip("+-") in ("nan", "inf", "infinity") else ""
            raise BadInput(f"{text[:40]!r} is not a {finite}number")
        if match["exponent"] and Decimal(match["exponent"]).copy_abs() > LARGEST_EXPONENT:
            raise BadInput(f"{text[:40]!r} has an exponent beyond {LARGEST_EXPONENT:,}")
    numerator, *denominator = (Fraction(Decimal(part)) for part in parts)
    if denominator == [0]:
        raise BadInput(f"{text[:40]!r} divides by zero")
    return numerator / denominator[0] if denominator else numerator
