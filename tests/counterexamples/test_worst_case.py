import json
import subprocess
import sys
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

import pytest
import regretproof

TABLE = json.loads((Path(__file__).parents[1] / "data/wm-worst-case.json").read_text())


def test_the_table_is_matched():
    """benchmarks/bench_adversaries.py has the slow rest."""
    for entry in TABLE:
        if entry["beta"] != "9/10" or entry["n"] <= 8:
            found = regretproof.worst_case(entry["n"], entry["m"], 1 - Fraction(entry["beta"]))
            assert found.mistakes == found.upper == entry["max_mistakes"], entry


@pytest.mark.parametrize("epsilon", ["1/7", "2/5", "2/3", "19/20"])
def test_against_every_sequence(epsilon):
    beta = 1 - Fraction(epsilon)

    @cache
    def most(counts, allowed):
        weights, results = [beta**count for count in counts], [0]
        for wrong in product((0, 1), repeat=len(counts)):
            after = tuple(sorted(map(sum, zip(counts, wrong, strict=True))))
            if after[0] <= allowed and 2 * sum(w for w, bit in zip(weights, wrong, strict=True) if bit) >= sum(weights):
                # A set with a needless expert in it could go on for ever, and is never better.
                results += [1 + most(after, allowed)] if after[-1] <= allowed + 9 else []
        return max(results)

    for experts, allowed in product((1, 2, 3, 4), (0, 2)):
        found = regretproof.worst_case(experts, allowed, epsilon)
        assert found.mistakes == found.upper == most((0,) * experts, allowed)


@pytest.mark.parametrize(("experts", "allowed", "epsilon"), [(1, 3, "1/2"), (12, 2, "1/4"), (40, 9, "0.9")])
def test_the_witness_replays(experts, allowed, epsilon):
    found = regretproof.worst_case(experts, allowed, epsilon)
    run = regretproof.run("wm", found.witness["advice"], outcomes=found.witness["outcomes"], epsilon=epsilon)
    assert (run.mistakes, run.best_mistakes, len(found.witness["advice"][0])) == (found.mistakes, allowed, experts)
    assert found.mistakes <= found.upper <= found.bound.upper


def test_many_experts():
    found = regretproof.worst_case(1000, 100)
    assert (found.mistakes, found.upper) == (263, 263)
    assert sum(group["count"] for group in found.witness["groups"]) == 1000
    assert found.example().verdict == "refuted"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((0, 1), "at least one expert"),
        ((3, -1), "not negative"),
        ((2.5, 1), "whole number"),
        ((3, 1, 1), "strictly between"),
        ((3, 1, "half"), "not a number"),
        ((3, 10**400), "20,000 rounds"),
        ((3, 0, "1e-9"), "20,000 rounds"),
        ((10**31, 0), "at most 10"),
    ],
)
def test_bad_input(arguments, cause):
    with pytest.raises(regretproof.BadInput, match=cause):
        regretproof.worst_case(*arguments)


def test_the_command(tmp_path):
    command = [sys.executable, "-c", "from regretproof.cli.main import main; main()", "worst-case", "--json"]
    options = ["--experts", "7", "--best-mistakes", "0", "--epsilon", "0.5", "--certificate", tmp_path / "run.json"]
    result = json.loads(subprocess.run([*command, *options], capture_output=True, check=True).stdout)
    assert (result["mistakes"], result["upper"], result["witness"]["epsilon"]) == (5, 5, "1/2")
    assert regretproof.verify(tmp_path / "run.json").claim == "M < 5"
