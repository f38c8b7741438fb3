"""`prove` beside z3 on the two sets of inequalities, and on one-line claims about runs. Times are in process.

z3 has no exp or ln, so it gets the SMT-LIB that `regretproof export` writes, with sound bounds in their place. Its
`sat` counts as a refutation only where that translation is exact.
"""

import json
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import z3
from regretproof import BadInput, export, prove

DATA = Path(__file__).resolve().parents[1] / "tests" / "data"
PATIENCE = 3


def ours(item: dict[str, Any], key: str = "claim") -> str:
    options = {"about": item.get("about"), "update": item.get("update")}
    return str(prove(item[key], item["assume"], item.get("integers", ()), **options).verdict)


def by_z3(item: dict[str, Any]) -> str:
    try:
        question = export(item["claim"], assume=item["assume"], integers=item.get("integers", ()))
    except BadInput:
        return "unknown"
    solver = z3.Solver()
    solver.set(timeout=PATIENCE * 1000)
    solver.from_string(question.smtlib)
    answer = solver.check()
    return "proved" if answer == z3.unsat else "refuted" if answer == z3.sat and question.exact else "unknown"


def score(label: str, file: str, judge: Callable[[dict[str, Any]], str], patience: float = PATIENCE) -> None:
    times, right, wrong = [], 0, 0
    for item in map(json.loads, (DATA / file).read_text().splitlines()):
        began = time.perf_counter()
        verdict = judge(item)
        times.append(time.perf_counter() - began)
        right += verdict == ("proved" if item["truth"] else "refuted") and times[-1] <= patience
        wrong += verdict == ("refuted" if item["truth"] else "proved")
    print(
        f"{label:34} {right:3} of {len(times)} within {patience} s, {wrong} wrong;"
        f" median {median(times):.3f} s, slowest {max(times):.2f} s",
        flush=True,
    )


def main() -> None:
    prove("x < exp(x)")  # The imports are timed by bench_audits.py.
    score("first set, plain syntax", "inequalities.jsonl", ours)
    score("first set, LaTeX (caches warm)", "inequalities.jsonl", lambda item: ours(item, "latex"))
    score("first set, z3", "inequalities.jsonl", by_z3)
    score("second set", "inequalities-second.jsonl", ours)
    score("second set, z3", "inequalities-second.jsonl", by_z3)
    score("claims about runs", "run-claims.jsonl", ours, 10)


if __name__ == "__main__":
    main()
