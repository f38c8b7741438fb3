from decimal import Context, Decimal
from fractions import Fraction as F

import numpy as np
import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from regretproof.reference.errors import BadInput
from regretproof.reference.numbers import Enclosure, brief, decimal_text, exact, exact_ratio, from_flint, rational_text
from regretproof.reference.tables import Table

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("value", "expected"),
    [(0.1, F(1, 10)), ("−1/3", F(-1, 3)), ("1e400", 10**400), (np.float32(0.1), F(1, 10)), (np.True_, 1), (".5", 0.5)],
)
def test_numbers_are_read_as_written(value, expected):
    assert exact(value) == expected == F(*exact_ratio(value))


@pytest.mark.parametrize("value", [float("nan"), "inf", "1/0", "1e99999999999", "", "1_0", None, 1j, "١"])
def test_what_is_no_number_is_refused(value):
    with pytest.raises(BadInput):
        exact_ratio(value)


@pytest.mark.parametrize("width", [32, 64])
@quick
@given(st.data())
def test_an_array_of_floats_is_read_as_it_prints(width, data):
    short = st.builds(lambda digits, places: digits / 10**places, st.integers(-(10**7), 10**7), st.integers(0, 9))
    floats = short | st.floats(width=width, allow_nan=False, allow_infinity=False)
    array = np.array([data.draw(st.lists(floats, min_size=1, max_size=3))], f"float{width}")
    assert Table.of(array).fractions() == [[F(str(cell)) for cell in array[0]]]


def test_a_long_integer_beside_a_float_is_not_rounded():
    assert Table.of([[2**60 + 1, 0.5], [2**63, True]]).fractions() == [[2**60 + 1, F(1, 2)], [2**63, 1]]


@quick
@given(st.fractions(), st.integers(1, 15), st.sampled_from(["ROUND_FLOOR", "ROUND_CEILING", "ROUND_HALF_EVEN"]))
def test_decimals_are_rounded_correctly(value, digits, rounding):
    expected = Context(digits, rounding).divide(value.numerator, value.denominator)
    assert Decimal(decimal_text(value, digits, rounding)) == expected


def test_long_numbers_print():
    value = from_flint(fmpq(10**6000 + 1, 3 * 10**6000))
    assert value == F(10**6000 + 1, 3 * 10**6000)
    assert len(rational_text(value)) == 12_003
    assert brief(value) == "~0.3333333333"
    assert repr(Enclosure(value, value)) == "Enclosure([0.3333333333333, 0.3333333333334])"
