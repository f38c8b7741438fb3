"""Random claims, with each verdict checked by arithmetic that shares nothing with the product."""

import random
from collections import Counter

import mpmath
import pytest
from regretproof import prove

mp = mpmath.mp.clone()
mp.dps = 80
FUNCTIONS = {
    "exp({})": mp.exp,
    "ln(1 + ({})^2)": lambda a: mp.log(1 + a * a),
    "ln(1 + abs({}))": lambda a: mp.log(1 + abs(a)),
    "sqrt(abs({}))": lambda a: mp.sqrt(abs(a)),
    "({})^2": lambda a: a * a,
    "({})/2": lambda a: a / 2,
    "1/(2 + ({})^2)": lambda a: 1 / (2 + a * a),
}
OPERATORS = {
    "({}) + ({})": lambda a, b: a + b,
    "({}) - ({})": lambda a, b: a - b,
    "({})*({})": lambda a, b: a * b,
    "min({}, {})": min,
    "max({}, {})": max,
}


def expression(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        leaf = rng.choice(["x", "x", "x", "y", "1", "2"])
        return leaf, lambda point: point.get(leaf) if leaf in point else mp.mpf(leaf)
    table = rng.choice([FUNCTIONS, OPERATORS])
    shape = rng.choice(sorted(table))
    parts = [expression(rng, depth - 1) for _ in range(shape.count("{}"))]
    return shape.format(*(text for text, _ in parts)), lambda point: table[shape](*(f(point) for _, f in parts))


@pytest.mark.parametrize("seed", range(4))
def test_proofs_survive_sampling_and_witnesses_really_fail(seed):
    rng, verdicts = random.Random(seed), Counter()
    for _ in range(30):
        (left, low), (right, high) = expression(rng, 2), expression(rng, 2)
        start, end = rng.choice([(0, 1), (-1, 1), (1, 3), (-2, 0)])
        strict = rng.random() < 0.3
        claim = f"{left} {'<' if strict else '<='} {right}"
        result = prove(claim, [f"{start} <= x <= {end}", "0 <= y <= 1"], timeout=1)
        verdicts[result.verdict] += 1
        if result.verdict == "proved":
            shares = [0, 1, 0.5, 1e-9, 1 - 1e-9, *(rng.random() for _ in range(8))]
            for point in ({"x": mp.mpf(start) + (end - start) * a, "y": mp.mpf(b)} for a in shares for b in shares):
                room = high(point) - low(point)
                assert room > 0 if strict else room > -(mp.mpf(10) ** -70), (claim, point)
        elif result.verdict == "refuted" and not any(isinstance(value, str) for value in result.witness.values()):
            assert start <= result.witness["x"] <= end and 0 <= result.witness["y"] <= 1
            point = {name: mp.mpf(value.numerator) / value.denominator for name, value in result.witness.items()}
            assert high(point) - low(point) < (mp.mpf(10) ** -70 if strict else 0), claim
    assert verdicts["proved"] >= 3 and verdicts["refuted"] >= 3 and not verdicts["undefined"]
