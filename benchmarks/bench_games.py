"""`solve` beside the exact solvers and floating-point HiGHS, and `minimax`. Usage: bench_games.py [SEED]

Times are CPU times, the least of a few runs. Ours is the Python call, with the kernel's check. A peer's leaves out
writing its input, and is for whichever of the game's two usual linear programs it solves faster.
The peers are Debian's qsopt-ex and lrslib, and pycddlib and scipy from PyPI.
"""

import multiprocessing
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from fractions import Fraction
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from regretproof import minimax, solve

#: Seconds, and the value found if it is exact.
Timing = tuple[float, Fraction | None]
PEER_PATIENCE = 240
#: On a game with more cells, a peer gets only the program that was better on the game before.
LARGE = 100_000
better_form: dict[str, int] = {}


class Program(NamedTuple):
    """Maximise gains.y subject to rows.y <= bounds and y >= 0; `value` turns the optimum into the game's value."""

    rows: list[list[Any]]
    bounds: list[int]
    gains: list[int]
    value: Callable[[Fraction], Fraction]


def programs(matrix: np.ndarray) -> list[Program]:
    (height, width), shift = matrix.shape, 1 - int(matrix.min() // 1)
    scaled = Program((matrix + shift).tolist(), [1] * height, [1] * width, lambda best: 1 / best - shift)
    # Here the last variable is the value plus the shift, and y is a strategy.
    rows = [[*row, -1] for row in matrix.tolist()] + [[1] * width + [0], [-1] * width + [0]]
    return [scaled, Program(rows, [-shift] * height + [1, -1], [0] * width + [-1], lambda best: -best - shift)]


def repeated(measure: Callable[[], Timing]) -> Timing:
    timings = [measure()]
    while len(timings) < 7 and sum(seconds for seconds, _ in timings) < 1.5:
        timings.append(measure())
    return min(timings, key=lambda timing: timing[0])


def in_process(action: Callable[[], Any]) -> Timing:
    started = time.process_time()
    value = action()
    return time.process_time() - started, value


def external(command: list[str], name: str, text: str, patience: float) -> tuple[float, str]:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, name).write_text(text)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, cwd=scratch, capture_output=True, check=True, timeout=patience)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return sum(after[:2]) - sum(before[:2]), Path(scratch, "answer").read_text()


def qsopt(program: Program, patience: float) -> Timing:
    def linear(row: list[Any]) -> str:
        return "\n ".join(f"{'-' if entry < 0 else '+'} {abs(entry)} y{j}" for j, entry in enumerate(row) if entry)

    rows = (f" r{i}: {linear(row)} <= {program.bounds[i]}\n" for i, row in enumerate(program.rows))
    text = f"Maximize\n obj: {linear(program.gains)}\nSubject To\n{''.join(rows)}End\n"
    seconds, answer = external(["esolver", "-L", "-O", "answer", "game.lp"], "game.lp", text, patience)
    return seconds, program.value(Fraction(re.findall(r"Value = (\S+)", answer)[0]))


def inequalities(program: Program) -> list[list[Any]]:
    """Each row [b, a...] stands for b + a.y >= 0."""
    signs = [[0, *row] for row in np.eye(len(program.gains), dtype=int).tolist()]
    return [
        [bound, *(-entry for entry in row)] for row, bound in zip(program.rows, program.bounds, strict=True)
    ] + signs


def lrs(program: Program, patience: float) -> Timing:
    rows = inequalities(program)
    lines = ["game", "H-representation", "begin", f"{len(rows)} {len(rows[0])} rational"]
    lines += [*(" ".join(map(str, row)) for row in rows), "end", f"maximize 0 {' '.join(map(str, program.gains))}"]
    seconds, answer = external(["lrs", "game.ine", "answer"], "game.ine", "\n".join([*lines, "lponly\n"]), patience)
    return seconds, program.value(Fraction(re.findall(r"Obj=\s*(\S+)", answer)[-1]))


def _cdd(rows: list[list[Any]], gains: list[int]) -> Timing:
    import cdd.gmp

    # cddlib warns of its floating-point first attempt.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    kinds = {"rep_type": cdd.RepType.INEQUALITY, "obj_type": cdd.LPObjType.MAX}
    matrix = cdd.gmp.matrix_from_array(rows, obj_func=[0, *gains], **kinds)
    linear_program = cdd.gmp.linprog_from_matrix(matrix)
    return in_process(lambda: cdd.gmp.linprog_solve(linear_program) or linear_program.obj_value)


def pycddlib(program: Program, patience: float) -> Timing:
    with multiprocessing.Pool(1) as pool:
        seconds, best = pool.apply_async(_cdd, (inequalities(program), program.gains)).get(patience)
    return seconds, program.value(best)


def scipy_highs(program: Program, patience: float) -> Timing:
    from scipy.optimize import linprog

    rows, bounds, gains = (np.array(part, float) for part in program[:3])
    return in_process(lambda: linprog(-gains, A_ub=rows, b_ub=bounds, options={"time_limit": patience}))[0], None


PEERS = {
    "QSopt_ex": (qsopt, shutil.which("esolver")),
    "lrs": (lrs, shutil.which("lrs")),
    "pycddlib": (pycddlib, find_spec("cdd")),
    "scipy HiGHS": (scipy_highs, find_spec("scipy")),
}


def compare(name: str, matrix: np.ndarray, *contests: tuple[list[str], float]) -> None:
    """Each contest has peers, and the least ratio of the fastest one's time to ours."""
    ours, value = repeated(lambda: in_process(lambda: solve(matrix).value))
    for peers, target in contests:
        best, winner, installed = PEER_PATIENCE, None, [peer for peer in peers if PEERS[peer][1]]
        for (form, program), peer in product(enumerate(programs(matrix)), installed):
            if matrix.size > LARGE and form != better_form.get(peer, 0):
                continue
            # What is already slower than the best so far need not finish.
            patience = min(3 * best + 1, PEER_PATIENCE)
            try:
                seconds, found = repeated(lambda: PEERS[peer][0](program, patience))  # noqa: B023
            except (subprocess.TimeoutExpired, multiprocessing.TimeoutError):
                continue
            if found not in (None, value):
                raise SystemExit(f"{name}: {peer} finds {found}, but we find {value}")
            if seconds < best:
                best, winner, better_form[peer] = seconds, peer, form
        # Timing ours on both sides of the peers evens out a machine whose speed drifts.
        ours = min(ours, repeated(lambda: in_process(lambda: solve(matrix).value))[0])
        if missing := set(peers) - set(installed):
            print(f"{name:22}{1000 * ours:10.1f}  not installed: {', '.join(sorted(missing))}")
        if installed:
            verdict = "met" if best / ours >= target else "MISSED"
            row = f"{winner or 'none finished':14}{1000 * best:10.1f}{best / ours:9.2f}{target:8.2f}  {verdict}"
            print(f"{name:22}{1000 * ours:10.1f}  {row}", flush=True)


def blotto(soldiers: int) -> np.ndarray:
    first, second = ([s for s in product(range(k + 1), repeat=3) if sum(s) == k] for k in (soldiers, soldiers - 1))
    return np.sign(np.array(first)[:, None] - np.array(second)).sum(axis=2)


def hilbert(size: int, dominated: int, generator: np.random.Generator) -> np.ndarray:
    matrix = np.array([[Fraction((-1) ** (i + j), i + j + 1) for j in range(size)] for i in range(size)])
    for original in matrix[generator.integers(size, size=dominated)]:
        worse = original - [Fraction(int(loss), 100) for loss in generator.integers(1, 10, size)]
        matrix = np.insert(matrix, generator.integers(len(matrix)), worse, axis=0)
    return matrix


def main() -> None:
    seed = int(sys.argv[1]) if sys.argv[1:] else int(time.time())
    generator = np.random.default_rng(seed)
    print(f"seed {seed}\n{'solve':22}{'ours, ms':>10}  {'peer':14}{'peer, ms':>10}{'speed-up':>9}{'target':>8}")
    for size, target in {50: 5, 100: 10, 200: 25, 500: 50, 1000: None}.items():
        contests = [(["QSopt_ex"], target)] * bool(target) + [(["scipy HiGHS"], 1 / 1.5)] * (size >= 100)
        compare(f"random {size} x {size}", generator.integers(-100, 101, (size, size)), *contests)
    compare("Blotto 210 x 190", blotto(19), (["QSopt_ex"], 4))
    for size, dominated in product((30, 60), (0, 10)):
        name = f"H{size}" + f" + {dominated} dominated" * bool(dominated)
        compare(name, hilbert(size, dominated, generator), (["pycddlib", "lrs"], 1 / 5))
    matrix = generator.integers(-100, 101, (200, 200))
    for all_rounds in (False, True):
        seconds, argument = in_process(lambda: minimax(matrix, "1%", all_rounds=all_rounds))  # noqa: B023
        print(f"minimax 200 x 200 to 1%: {argument.rounds:,} rounds in {seconds:.2f} s (target: 10 s)")


if __name__ == "__main__":
    main()
