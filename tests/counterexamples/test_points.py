import json
import time
from fractions import Fraction
from pathlib import Path

import pytest
from regretproof.checks.counterexamples import find_counterexample, find_instance, witness

ITEMS = [json.loads(line) for line in (Path(__file__).parents[1] / "data/inequalities.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("item", ITEMS, ids=lambda item: item["id"])
def test_only_false_inequalities_are_refuted(item, statement, refute):
    if item["truth"]:
        assert find_counterexample(statement(**item), effort=0) is None
    else:
        refute(**item)


@pytest.mark.parametrize(
    ("claim", "assume", "expected"),
    [
        ("ln(1 - x/2) > -x/2", ["0 < x < 1"], Fraction(1, 2)),
        ("1 + x <= exp(x - x^2)", [], Fraction(1)),
        ("(x - 0.123456789)^2 > 0", [], Fraction("0.123456789")),
        ("exp(x) <= 1 + x + x^2/2 + x^3/6 + x^4/24", ["0 <= x <= 0.00001"], Fraction(1, 10**5)),
        ("x + 2/x > 2*sqrt(2)", ["x > 0"], "sqrt(2)"),
        ("exp(x) - 2*x > 2 - 2*ln(2)", [], "ln(2)"),
        ("x <= 0.69", ["exp(x) = 2"], "ln(2)"),
    ],
)
def test_the_witness_is_the_simplest_or_only_one(refute, claim, assume, expected):
    assert witness(refute(claim, assume)) == {"x": expected}


@pytest.mark.parametrize(
    ("claim", "assume", "integers"),
    [
        ("x*ln(x) >= -0.36787944117144232", ["x > 0"], []),
        ("ln(ln(T)) <= 7", ["T >= 3"], ["T"]),
        ("(1 + 1/n)^n <= 2.718281828459045235", ["n >= 1"], ["n"]),
        ("ln(1 - p + p*exp(s)) <= p*s + s^2/8.000000001", ["0 <= p <= 1"], []),
        ("a*b*c < 1/27", ["a + b + c = 1", "a >= 0", "b >= 0", "c >= 0"], []),
        ("x > 0", ["x^2 = 2"], []),
        ("y = 0", ["x*y = 0"], []),
        ("x = 0", ["x*y = 0"], []),
        ("n + m <= 100", ["n = 7*m + 3"], ["n", "m"]),
        ("prod(1 + 1/k^2, k, 1, n) <= 3.6", ["n >= 1"], ["n"]),
        ("ln(2) <= 0.693147180559945309417", [], []),
    ],
)
def test_subtle_failures(refute, claim, assume, integers):
    refute(claim, assume, integers=integers)


def test_an_undefined_point_is_returned_only_for_want_of_a_refutation(refute):
    assert witness(refute("x/x = 1", verdict="undefined")) == {"x": 0}
    assert witness(refute("1/(7*x - 3)^2 > 0", verdict="undefined")) == {"x": Fraction(3, 7)}
    refute("x/x <= x + 5", efforts=(0,))


def test_instances(statement):
    assert witness(find_instance(statement("0 < 1", ["x^2 = 2", "x > 0"]))) == {"x": "sqrt(2)"}
    assert find_instance(statement("0 < 1", ["x > 1", "x < 0"])) is None


def test_a_search_repeats_itself_and_stops_at_its_deadline(statement):
    false = statement("x^y + y^x > 1.0001", ["x > 0", "y > 0"])
    assert witness(find_counterexample(false, effort=1)) == witness(find_counterexample(false, effort=1))
    assert find_counterexample(false, effort=1, deadline=time.monotonic() - 1) is None
