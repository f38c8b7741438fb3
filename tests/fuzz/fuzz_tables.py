"""Any table or .nfg file must be read or refused with BadInput, quickly. Run by hand, with atheris installed:

python tests/fuzz/fuzz_tables.py nfg|game|run|npy -max_total_time=60 -timeout=10
"""

import contextlib
import io
import sys
import tempfile
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["regretproof.reference.files"], enable_loader_override=False):
    import regretproof.reference.files.games
    import regretproof.reference.files.nfg
    import regretproof.reference.files.runs

EXAMPLES = Path(__file__).parents[2] / "examples"
TABLES = [
    "Title;;\n;a;b\nx;0,5;1.000,0\ny;25%;−1/3\n",
    '"(1, -1)","(0, 0)"\n"2, -2","3,-3"\n',
    "# note\n| day | A | B | outcome |\n|---|---|---|---|\n| 1 | A | B | A |\n",
    ",0,1\n0,1e-3,1\n1,0,+1\n",
    '{"matrix": [[1, "1/2"], [0.5, 1e0]], "denominator": 3}',
    '{"advice": [[1, 0], ["A", true]], "outcomes": [1, -1]}',
    "[[[1, -1], [0, 0]]]",
]


def seeds(kind):
    if kind == "nfg":
        return [(EXAMPLES / "games/duel.nfg").read_bytes(), b'NFG 1 D "" { "a" "b" } { 2 1 } "c" 1 -1 2.5 -5/2']
    if kind != "npy":
        return [*(text.encode() for text in TABLES), *(path.read_bytes() for path in EXAMPLES.glob("[gr]*s/*.csv"))]
    files = [io.BytesIO() for _ in range(5)]
    for file, dtype in zip(files, ("f8", "i1", "?", "U1", "f2"), strict=True):
        np.save(file, np.eye(2, dtype=int).astype(dtype))
    return [file.getvalue() for file in files]


def main():
    kind = sys.argv.pop(1)
    with tempfile.TemporaryDirectory() as scratch:
        corpus, path = Path(scratch, "corpus"), Path(scratch, f"input.{kind}")
        corpus.mkdir()
        for number, seed in enumerate(seeds(kind)):
            (corpus / str(number)).write_bytes(seed)

        def read(data):
            path.write_bytes(data)
            if kind != "run":
                with contextlib.suppress(regretproof.BadInput):
                    regretproof.solve(path)
            for algorithm in ("wm", "mwu") if kind in ("run", "npy") else ():
                with contextlib.suppress(regretproof.BadInput):
                    regretproof.run(algorithm, path, "1/2")

        atheris.Setup([*sys.argv, "-max_len=400", str(corpus)], read)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
