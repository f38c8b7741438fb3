"""Tables in .npy and JSON files."""

import json
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import BadInput
from ..tables import Array


def read_npy(path: str | os.PathLike[str]) -> Array:
    """Mapped, not loaded: a long run is read a block at a time. Pickles are refused."""
    try:
        array: Array = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise BadInput(f"cannot read the file: {error.strerror}") from None
    except Exception as error:  # numpy passes on whatever Python's own parser makes of a damaged header.
        raise BadInput(f"this is not a whole .npy file of numbers: {str(error)[:100]}") from None
    if array.dtype.kind not in "biuf":
        raise BadInput(f"this is not a whole .npy file of numbers: its entries have the type {array.dtype.str}")
    return np.asarray(array)


def is_json(text: str) -> bool:
    return text.lstrip()[:100].replace(" ", "").replace("\n", "").startswith(("[[", '{"'))


def parse_json(text: str) -> Any:
    """Numbers with a point or an exponent stay as text, so that none is rounded."""

    def distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(result := dict(pairs)) < len(pairs):
            raise BadInput("an object repeats a key")
        return result

    try:
        return json.loads(text, parse_float=str, parse_constant=str, object_pairs_hook=distinct)
    except json.JSONDecodeError as error:
        raise BadInput(f"this is not JSON: {error.msg}, at column {error.colno}", line=error.lineno) from None
    except RecursionError:
        raise BadInput("the lists are nested too deeply") from None
    except BadInput:
        raise
    except ValueError:
        raise BadInput("an integer is too long to stand bare; put it in quotation marks") from None


def member(data: Any, keys: Sequence[str]) -> Any:
    """The data itself, or the one member of an object that has one of these keys."""
    if not isinstance(data, dict):
        return data
    found = [key for key in keys if key in data]
    if len(found) != 1:
        raise BadInput(f"expected a list of rows, or an object with one key {' or '.join(map(repr, keys))}")
    return data[found[0]]
