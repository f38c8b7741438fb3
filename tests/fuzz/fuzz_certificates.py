"""Any file must be refused with Invalid, or say something true, quickly. Run by hand, with atheris installed:

python tests/fuzz/fuzz_certificates.py -max_total_time=180 -timeout=20
"""

import json
import random
import shutil
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["regretproof"]):
    from regretproof.proofs.kernel.certificate import check, parse
    from regretproof.proofs.kernel.errors import Invalid, budget

TESTS = Path(__file__).parents[1]
sys.path.insert(0, str(TESTS / "kernel"))

from mutation import mutated  # noqa: E402
from oracle import confirm  # noqa: E402

#: Far below the kernel's own limit, so that a slow input is one that the meter misses.
WORK = 100_000


def one_input(content):
    try:
        with budget(WORK):
            checked = check(data := parse(content))
    except Invalid as error:
        str(error).encode()
    else:
        str(checked).encode()
        confirm(data, checked, tries=8)


def mutate(content, most, seed):
    """Most mutations keep the JSON whole, as changed bytes seldom get past the reader."""
    rng = random.Random(seed)
    try:
        data = parse(content)
    except Invalid:
        data = None
    if type(data) is not dict or rng.random() < 0.1:
        return atheris.Mutate(content, most)
    for _ in range(rng.choice([1, 1, 2, 4])):
        data = mutated(rng, data)
    return json.dumps(data, separators=(",", ":")).encode()[:most]


def main(*options):
    with tempfile.TemporaryDirectory() as folder:
        for path in (TESTS / "data" / "certificates").glob("*.json"):
            shutil.copy(path, folder)
        atheris.Setup([sys.argv[0], folder, "-max_len=8000", *options], one_input, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
