"""Grading: the pass or fail of every labelled submission, and a class of 300 against nbgrader with five tests."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from itertools import cycle, islice
from pathlib import Path

DATA = Path(__file__).resolve().parents[1] / "tests" / "data"
TOOLS = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
FUNCTIONS = {"wm": "weighted_majority", "rwm": "randomized_weighted_majority", "mwu": "multiplicative_weights"}
CLASS_SIZE = 300
#: nbgrader takes seconds for each, so it is timed on a sample.
PEER_SAMPLE = 16

#: (task, name) to (source, whether it is correct).
Corpus = dict[tuple[str, str], tuple[str, bool]]


def corpora() -> tuple[Corpus, Corpus]:
    samples = json.loads((DATA / "submissions.json").read_text())["submissions"]
    varied = tomllib.loads((DATA / "submissions-varied.toml").read_text())
    return (
        {(path.split("/")[0], Path(path).stem): (entry["source"], entry["correct"]) for path, entry in samples.items()},
        {
            (task, name): (varied[task][name]["source"], name.startswith("ok"))
            for task in varied
            for name in varied[task]
        },
    )


def timed(command: list[str], folder: Path) -> tuple[float, str]:
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900, check=True)
    return time.perf_counter() - started, done.stdout


def grade(corpus: Corpus) -> tuple[float, int, int]:
    """Seconds through the command line, how many got the right pass or fail, and the fewest inputs."""
    seconds, right, inputs = 0.0, 0, []
    with tempfile.TemporaryDirectory() as scratch:
        for (task, name), (source, _) in corpus.items():
            Path(scratch, task).mkdir(exist_ok=True)
            Path(scratch, task, f"{name}.py").write_bytes(source.encode())
        for task in sorted({task for task, _ in corpus}):
            command = [shutil.which("regretproof", path=TOOLS) or "regretproof", "grade", task, task, "--json"]
            spent, output = timed(command, Path(scratch))
            grades = json.loads(output)
            seconds += spent
            inputs.append(grades["inputs"])
            for result in grades["submissions"]:
                name = Path(result["file"]).stem
                if (result["score"] == result["max_score"]) == corpus[task, name][1]:
                    right += 1
                else:
                    print(f"WRONG: {task}/{name} scored {result['score']} of {result['max_score']}")
    return seconds, right, min(inputs)


def mixed(corpus: Corpus) -> Corpus:
    """The corpus over and over, so it has as many endless loops and deep bugs in proportion."""
    entries = [(key, entry) for key, entry in corpus.items() if key[0] in FUNCTIONS]
    return {
        (task, f"student{number}-{name}"): (f"{source}\n# student {number}\n", correct)
        for number, ((task, name), (source, correct)) in enumerate(islice(cycle(entries), CLASS_SIZE))
    }


def notebook(source: str) -> str:
    def cell(text: str, name: str, is_test: bool) -> dict[str, object]:
        marks = {"grade": is_test, "solution": not is_test, "locked": is_test, "grade_id": name, "schema_version": 3}
        metadata = {"nbgrader": marks | ({"points": 1} if is_test else {})}
        return {"cell_type": "code", "source": text, "metadata": metadata, "outputs": [], "execution_count": None}

    tests = [
        f"assert list(weighted_majority({[[1, 0, 0]] * rounds}, {[1] * rounds}, 0.25)) == {[0, 0, 0, 1, 1][:rounds]}"
        for rounds in range(1, 6)
    ]
    cells = [cell(source, "answer", False), *(cell(test, f"test{number}", True) for number, test in enumerate(tests))]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps({"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 2})


def nbgrader(sources: list[str]) -> float | None:
    """Seconds for each submission in one `nbgrader autograde`. None of them loops, which would cost it 30 s."""
    if (tool := shutil.which("nbgrader", path=TOOLS)) is None:
        return None
    with tempfile.TemporaryDirectory() as scratch:
        course = Path(scratch)
        folders = [course / "source", *(course / "submitted" / f"s{number}" for number in range(PEER_SAMPLE))]
        for folder, source in zip(folders, cycle(sources)):
            (folder / "hw").mkdir(parents=True)
            (folder / "hw" / "wm.ipynb").write_text(notebook(source.lstrip("\ufeff")))
        timed([tool, "generate_assignment", "hw"], course)
        seconds, _ = timed([tool, "autograde", "hw"], course)
        if len(list(course.glob("autograded/*/hw/wm.ipynb"))) != PEER_SAMPLE:
            raise SystemExit("nbgrader did not grade every notebook")
    return seconds / PEER_SAMPLE


def main() -> None:
    samples, varied = corpora()
    peer = nbgrader([source for (task, _), (source, _) in samples.items() if task == "wm"])
    rows = {
        "the 24 samples": samples,
        "game and adversary code": {key: entry for key, entry in varied.items() if key[0] not in FUNCTIONS},
        "300, from the 24 samples": mixed(samples),
        "300, from all labelled code": mixed(samples | varied),
    }
    print(f"{'Grading':30}{'right':>10}{'inputs':>8}{'seconds':>9}{'CPU s':>8}{'ms each':>9}{'nbgrader/ours':>15}")
    wrong = 0
    for title, corpus in rows.items():
        before = sum(os.times()[2:4])
        seconds, right, inputs = grade(corpus)
        used = sum(os.times()[2:4]) - before
        each, wrong = seconds / len(corpus), wrong + len(corpus) - right
        ratio = f"{peer / each:.1f}x" if peer and len(corpus) == CLASS_SIZE else ""
        verdicts = f"{right}/{len(corpus)}"
        print(f"{title:30}{verdicts:>10}{inputs:>8}{seconds:>9.1f}{used:>8.1f}{1000 * each:>9.0f}{ratio:>15}")
    print(f"nbgrader, five tests: {1000 * peer:.0f} ms each" if peer else "nbgrader is not installed")
    print("Targets: 300 in under 60 s on 2 cores, and 10x less for each than nbgrader.")
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
