"""The numbers that a rule computes in: Fractions, mpmath floats, or rigorous balls."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from fractions import Fraction
from typing import Any, TypeAlias

from ..errors import BadInput
from ..numbers import Enclosure

#: A Fraction, an mpmath float, or a FLINT ball (a midpoint and a radius that covers every rounding error).
Number: TypeAlias = Any
Arithmetic: TypeAlias = Callable[[Fraction], Number]

BALL_BITS = 128
MOST_DIGITS = 100_000
#: An enclosure's ends are multiples of 2^-FINEST_BIT, so that exp(-10^9) does not cost a billion bits.
FINEST_BIT = 4096


def floats(digits: int) -> Arithmetic:
    """mpmath floats with this many significant digits. mpmath's global precision is left alone."""
    import mpmath

    if not isinstance(digits, int) or not 1 <= digits <= MOST_DIGITS:
        raise BadInput(f"digits must be a whole number from 1 to {MOST_DIGITS:,}, not {digits!r}")
    context = mpmath.mp.clone()
    context.dps = digits
    return lambda value: context.fdiv(value.numerator, value.denominator)


def ball(value: Fraction) -> Number:
    from flint import arb, fmpq

    return arb(fmpq(value.numerator, value.denominator))


def ball_precision(bits: int = BALL_BITS) -> AbstractContextManager[Any]:
    """Balls are rigorous at any precision; within this context they are also narrow."""
    from flint import ctx

    precision: AbstractContextManager[Any] = ctx.workprec(bits)
    return precision


def exp(value: Number) -> Number:
    return value.context.exp(value) if hasattr(value, "context") else value.exp()


def enclose(value: Number) -> Enclosure:
    """A ball's two ends, rounded outwards."""

    def rounded_down(end: Number) -> Fraction:
        mantissa, exponent = map(int, end.man_exp())
        if exponent < -FINEST_BIT:
            return Fraction(mantissa >> min(-FINEST_BIT - exponent, mantissa.bit_length()), 2**FINEST_BIT)
        return mantissa * Fraction(2) ** exponent

    return Enclosure(rounded_down(value.lower()), -rounded_down((-value).lower()))


def reported(value: Number) -> Number:
    """A number as results hold it: a ball becomes an Enclosure."""
    return enclose(value) if hasattr(value, "rad") else value
