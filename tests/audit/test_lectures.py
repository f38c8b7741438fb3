import shutil
import subprocess
import sys

import pytest
from regretproof import audit, prove
from regretproof.proofs.lectures import FOLDER, bundled


@pytest.mark.parametrize("path", bundled(), ids=lambda path: path.stem)
def test_each_bundled_file_is_settled_and_the_lone_kernel_agrees(path, tmp_path):
    report = audit(path, checks=False, certificates=tmp_path / "out")
    assert report.status == 0
    assert all(step.certificate for step in report.steps)
    assert all(step.follows is not None for step in report.steps if step.cites and not step.inherits)
    shutil.copytree(FOLDER.parent / "kernel", tmp_path / "kernel")
    files = [step.certificate for step in report.steps]
    lone = subprocess.run([sys.executable, "-S", "-m", "kernel", *files], cwd=tmp_path, capture_output=True, text=True)
    assert lone.returncode == 0 and lone.stdout.count(": valid ") == len(files)
    lines = {step.name: [(line.claim, line.reason) for line in step.derivation] for step in report.steps}
    if path.stem == "weighted-majority":
        assert lines["sharp"][-1][0] == "M <= (m + log2(n))/log2(4/3)"
        assert lines["small"][-1][0] == "M <= 2*m*(epsilon + 1) + 2*ln(n)/epsilon"
    if path.stem == "regret":
        assert lines["tuned"][0][1].endswith("is 0 at epsilon = sqrt(ln(n)/T)")
    if path.stem == "minimax":
        theorems = [step for step in report.steps if step.claim == "V_R = V_C"]
        assert len(theorems) == 2 and not any(step.assume or step.statement.definitions for step in theorems)


def test_changing_a_constant_changes_the_verdict(tmp_path):
    text = (FOLDER / "weighted-majority.proof").read_text().split("\nabout wm\n# Any")[0]
    (tmp_path / "changed.proof").write_text(text.replace("M <= 2.5 *", "M <= 2 *"))
    report = audit(tmp_path / "changed.proof", checks=False)
    assert (report.first_broken, report.steps[-1].verdict) == ("halving", "refuted")


@pytest.mark.parametrize(("limit", "verdict"), [("0.6838", "proved"), ("0.6839", "refuted")])
def test_the_threshold_of_the_parabola(limit, verdict):
    assert prove("-x - x^2 <= ln(1 - x)", [f"0 <= x <= {limit}"]).verdict == verdict


@pytest.mark.parametrize(("limit", "verdict"), [("0.8939", "proved"), ("0.894", "refuted")])
def test_the_threshold_of_the_mistake_coefficient(limit, verdict):
    assert prove("ln(1 - x)/ln(1 - x/2) <= 2*(1 + x)", [f"0 < x <= {limit}"]).verdict == verdict
