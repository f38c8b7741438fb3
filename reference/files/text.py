"""Reading a user's text file."""

import os
from pathlib import Path

from ..errors import BadInput

LARGEST_TEXT = 20_000_000


def read_text(path: str | os.PathLike[str], limit: int = LARGEST_TEXT) -> str:
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"cannot read the file: {error.strerror}", str(path)) from None
    except UnicodeError:
        raise BadInput("the file is not UTF-8 text; save it as UTF-8", str(path)) from None
    if len(text) > limit:
        raise BadInput(f"the file has more than {limit:,} characters", str(path))
    if "\0" in text:
        raise BadInput("the file is not UTF-8 text (it has zero bytes, as UTF-16 does); save it as UTF-8", str(path))
    return text
