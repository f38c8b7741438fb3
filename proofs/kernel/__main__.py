"""python -S -m kernel CERTIFICATE.json...: check each certificate, and print what it establishes."""

import gc
import sys
from pathlib import Path

from .certificate import MOST_BYTES, check, parse
from .errors import Invalid


def main(paths: list[str]) -> int:
    if not paths:
        print(__doc__, file=sys.stderr)
        return 2
    status = 0
    for path in paths:
        try:
            with Path(path).open("rb") as file:
                checked = check(parse(file.read(MOST_BYTES + 1)))
        except OSError as error:
            print(f"{path}: {error.strerror}", file=sys.stderr)
            status = 2
        except Invalid as error:
            print(f"{path}: invalid: {error}")
            status = max(status, 1)
        else:
            print(f"{path}: {checked}")
    return status


if __name__ == "__main__":
    gc.set_threshold(50_000)  # Looking for cycles among so many small objects would take a third of the time.
    sys.exit(main(sys.argv[1:]))
