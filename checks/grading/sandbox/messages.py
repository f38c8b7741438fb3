"""What crosses between the grader and a student's process. Requests are pickled; replies never are."""

import json
import pickle
import struct
from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

#: A reply is these two lengths, a JSON header, and the header's arrays as float64.
LENGTHS = struct.Struct("<II")
LARGEST_REPLY = 1 << 20


def request(content: object) -> bytes:
    return pickle.dumps(content)


def read_request(stream: BinaryIO) -> Any:
    return pickle.load(stream)


def reply(header: Mapping[str, object], arrays: Sequence[bytes] = ()) -> bytes:
    head, body = json.dumps(header).encode(), b"".join(arrays)
    return LENGTHS.pack(len(head), len(body)) + head + body
