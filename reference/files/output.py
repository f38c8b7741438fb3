"""Results as JSON, and files that are never left half written."""

import os
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from ..errors import BadInput
from ..numbers import rational_text as rational_text

#: `field(metadata=PYTHON_ONLY)` keeps a result's attribute out of its JSON.
PYTHON_ONLY = {"json": False}


def jsonable(value: Any) -> Any:
    """A result as plain JSON data: its attributes are the keys, and its rationals are strings."""
    if isinstance(value, Fraction):
        return rational_text(value)
    if is_dataclass(value):
        shown = (field.name for field in fields(value) if field.metadata.get("json", True))
        return {name: jsonable(getattr(value, name)) for name in shown}
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [item if type(item) is int else jsonable(item) for item in value]
    return str(value) if isinstance(value, Path) or hasattr(value, "_mpf_") else value


def write_whole(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace `path` by `content` in one step, or leave it as it was."""
    target = Path(path)
    draft = target.parent / f".{target.name}.{os.getpid()}.part"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"cannot write the file: {error.strerror}", str(target)) from error
