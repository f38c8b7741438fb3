"""Options and output that every command has."""

import json
from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


def print_json(result: Any, **more: Any) -> None:
    from ..reference.files.output import jsonable

    print(json.dumps(jsonable(result) | more))
