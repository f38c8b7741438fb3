"""Checking a certificate file."""

from pathlib import Path

from .certificate import MOST_BYTES, Checked, check, parse
from .errors import Invalid


def check_file(path: Path) -> Checked:
    with path.open("rb") as file:
        return check(parse(file.read(MOST_BYTES + 1)))


def report(path: str) -> tuple[int, str]:
    """An exit status, and what the file establishes or why it does not."""
    try:
        return 0, f"{path}: {check_file(Path(path))}"
    except Invalid as error:
        return 1, f"{path}: invalid: {error}"
    except OSError as error:
        return 2, f"{path}: {error.strerror}"
