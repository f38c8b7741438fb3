"""Whole commands by the wall clock: starting, proving, auditing, and checking certificates with the lone kernel."""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
COMMAND = str(Path(sys.executable).with_name("regretproof"))
OPENING = """about rwm
assume epsilon <= 1/2
let cost[t] = sum(p[t,i]*c[t,i], i, 1, n)
step round: W[t] <= W[t-1]*exp(-epsilon*cost[t]) from update
step upper: W[T] <= n*exp(-epsilon*L) from round
step lower: ln(W[T]) >= -epsilon*(1 + epsilon)*Lbest from update
step bound0: L <= (1 + epsilon)*Lbest + ln(n)/epsilon from upper, lower
"""


def long_proof(steps: int) -> str:
    """Four kinds of step, no two alike: a lemma, one round, an induction, and a consequence."""
    blocks = (
        f"step lemma{k}: ln(1 + x) <= x + x^2/{k} when x > -1\n"
        f"step round{k}: W[t] <= W[t-1]*(1 - epsilon*cost[t]/{k + 1}) from update\n"
        f"step upper{k}: W[T] <= n*exp(-epsilon*L/{k + 1}) from round{k}\n"
        f"step bound{k}: L <= (1 + epsilon)*Lbest + ln(n)/epsilon + {k}/7 from bound{k - 1}\n"
        for k in range(1, steps // 4)
    )
    return OPENING + "".join(blocks)


def timed(label: str, command: list[str], folder: str, target: float | None, repeats: int = 1) -> None:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - began)
    aim = f"target {target} s" if target else ""
    print(f"{label:46} {min(times):7.3f} s  exit {done.returncode}  {aim}", flush=True)


def main() -> None:
    with TemporaryDirectory() as folder:
        lemma = ["prove", "ln(1-x) >= -x - x^2", "--assume", "0 <= x <= 1/2", "--certificate", "lemma.json"]
        theorem = ["prove", "L <= (1+epsilon)*Lbest + ln(n)/epsilon", "--about", "rwm", "--assume", "epsilon <= 1/2"]
        timed("--help", [COMMAND, "--help"], folder, 0.15, 5)
        timed("prove, an inequality", [COMMAND, *lemma], folder, 1, 5)
        timed("prove, a regret bound", [COMMAND, *theorem], folder, 1, 3)
        timed("prove, a false inequality, with repairs", [COMMAND, *lemma[:3], "0 <= x < 1"], folder, 1, 3)
        timed("verify", [COMMAND, "verify", "lemma.json"], folder, 0.3, 5)
        for steps, target in ((20, 10), (200, None)):
            Path(folder, "long.proof").write_text(long_proof(steps))
            timed(f"audit, {steps} steps", [COMMAND, "audit", "long.proof"], folder, target)
        timed("audit, bundled", [COMMAND, "audit"], folder, 60)
        timed("audit, bundled, with certificates", [COMMAND, "audit", "--certificates", "out"], folder, 60)
        shutil.copytree(ROOT / "proofs" / "kernel", Path(folder, "kernel"))
        files = sorted(map(str, Path(folder, "out").glob("*.json")))
        timed(f"lone kernel, {len(files)} certificates", [sys.executable, "-S", "-m", "kernel", *files], folder, 5)


if __name__ == "__main__":
    main()
