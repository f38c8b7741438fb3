"""What the rules accept."""

from collections.abc import Iterable
from fractions import Fraction

from ..errors import BadInput
from ..numbers import brief, exact, exact_row

#: Hedge's weights must keep some accuracy in 128 bits.
LARGEST_RATE = 10**12


def learning_rate(epsilon: object, *, below_one: bool = True) -> Fraction:
    rate = exact(epsilon, "epsilon")
    if rate <= 0 or (below_one and rate >= 1):
        allowed = "strictly between 0 and 1" if below_one else "positive"
        raise BadInput(f"epsilon must be {allowed}, not {brief(rate)}")
    if rate > LARGEST_RATE:
        raise BadInput(f"epsilon must be at most {LARGEST_RATE:,}, not {brief(rate)}")
    return rate


def expert_count(experts: int) -> int:
    if experts < 1:
        raise BadInput(f"there must be at least one expert, not {experts}")
    return experts


def one_each(values: Iterable[object], experts: int, name: str) -> tuple[Fraction, ...]:
    row = exact_row(values, name)
    if len(row) != experts:
        raise BadInput(f"expected one {name} for each of {experts} experts, but got {len(row)}")
    return row


def in_range(value: Fraction, least: int, name: str) -> Fraction:
    if not least <= value <= 1:
        raise BadInput(f"a {name} must be between {least} and 1, not {brief(value)}")
    return value


def bit(value: object, name: str) -> int:
    number = exact(value, name)
    if number not in (0, 1):
        raise BadInput(f"each {name} must be 0 or 1, not {brief(number)}")
    return int(number)


def bits(advice: Iterable[object], experts: int) -> tuple[int, ...]:
    return tuple(bit(value, "prediction") for value in one_each(advice, experts, "prediction"))
