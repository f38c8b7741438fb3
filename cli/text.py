"""Plain reports, and the files that they name."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from ..reference.errors import BadInput


def print_columns(rows: Sequence[Sequence[str]]) -> None:
    """Indented and aligned. A name from a file cannot send the terminal a command."""
    cells = [[cell if cell.isprintable() else repr(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip_longest(*cells, fillvalue="")]
    for row in cells:
        print("  " + "  ".join(map(str.ljust, row, widths)).rstrip())


def refuse_overwriting(source: Path, *outputs: Path | None) -> None:
    taken = {source.resolve()}
    for output in filter(None, outputs):
        if output.resolve() in taken:
            raise BadInput("this output would overwrite the input, or another output", str(output))
        taken.add(output.resolve())
