"""Finding the table in a delimited text file, among its title, header, labels and blank rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from ..errors import BadInput
from ..tables import Table, from_ratios
from .cells import NUMBER_LIKE, BadCell, read_all

LARGEST_FILE = 100_000_000

OUTCOME = re.compile(r"(true |actual )?(outcome|result|truth|actual|answer|label|target|y)s?", re.IGNORECASE)
_LABELS = re.compile(
    r"|#|(rounds?|days?|weeks?|years?|time|date|steps?|trial|period|iteration|index|rows?|strategy|strategies|action)"
    r"( ?(#|no\.?|number))?|id|name|no\.|unnamed: 0|(rows?|player ?1|p1) ?/.*",
    re.IGNORECASE,
)
_SUMMARY = re.compile(
    r"(grand |row |col(umn)? )?(totals?|sum|mean|average)|(row|col(umn)?) (min|max)\w*", re.IGNORECASE
)

_Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    """A rectangle of cells, still as text."""

    rows: list[list[str]]
    #: The line of the file that each row is on, and the number of columns to the left of the first.
    lines: list[int]
    offset: int
    header: list[str] | None
    labels: list[str] | None
    delimiter: str

    def texts(self) -> list[str]:
        """Each distinct cell, in reading order."""
        return list(dict.fromkeys(chain.from_iterable(self.rows)))

    def table(self, words: Mapping[str, int] | None = None) -> Table:
        texts, size = self.texts(), len(self.rows) * len(self.rows[0])
        try:
            values, denominator = from_ratios(read_all(texts, self.delimiter, words or {}), size)
        except BadCell as error:
            row = next(number for number, cells in enumerate(self.rows) if error.text in cells)
            raise self.fault(error.cause, row, self.rows[row].index(error.text)) from None
        position = {text: number for number, text in enumerate(texts)}
        chosen = np.fromiter(map(position.__getitem__, chain.from_iterable(self.rows)), np.int32, size)
        return Table(values[chosen].reshape(len(self.rows), -1), denominator)

    def fault(self, cause: str, row: int, column: int) -> BadInput:
        return BadInput(f"column {self.offset + column + 1}: {cause}", line=self.lines[row])


def read_sheet(text: str, words: Collection[str] = (), *, bounded: bool = False) -> Sheet:
    """`words` may stand for numbers. `bounded` says that no entry exceeds 1, so 1, 2, 3, 4 down a column are labels."""
    delimiter = _delimiter(text)
    rows = _rows(text, delimiter)
    last = next((cells for _, cells in reversed(rows) if len(cells) > 1 and not _is_comment(cells)), [])
    if not any(cell.lower() in words for cell in last[-2:]):
        words = ()
    start = _start(rows, words)
    body = [(line, cells) for line, cells in rows[start:] if not _is_comment(cells)]
    while len(body) > 1 and len(body[-1][1]) == 1 < len(body[0][1]) and _is_note(body[-1][1][0]):
        body.pop()
    if not body:
        raise BadInput("the file has no row of numbers")
    width = len(body[0][1])
    for line, cells in body:
        if len(cells) != width:
            raise BadInput(f"this row has {len(cells)} cells, but line {body[0][0]} has {width}", line=line)
    margin = min(next(column for column, cell in enumerate(cells) if cell) for _, cells in body)
    header = _header(rows[:start], body, margin, delimiter)
    sheet = Sheet([cells for _, cells in body], [line for line, _ in body], 0, header, None, delimiter)
    sheet = _without_columns(sheet, margin)
    if _has_labels(sheet, words, bounded):
        sheet = replace(_without_columns(sheet, 1), labels=[cells[0] for cells in sheet.rows])
        # pandas puts its own index before the user's labels.
        if sheet.header and sheet.header[0] and _is_corner(sheet.header[0]) and _has_labels(sheet, words, bounded):
            sheet = _without_columns(sheet, 1)
    _refuse_summaries(sheet)
    return sheet


def _delimiter(text: str) -> str:
    """The one that parts most of the last lines. A comma may also be a decimal mark, so it is tried last."""
    lines = [re.sub(r'"[^"]*"', "0", line).strip(" \t,;|") for line in text.rstrip("\n \t,;").rsplit("\n", 20)[-20:]]
    lines = [line for line in lines if line and not line.startswith("# ")]
    filled = [line for line in lines if re.search(r"(^|[\s,;|])[-+.(]?\d[\d.,/)%]*($|[\s,;|])", line)] or lines
    counts = Counter(mark for line in filled for mark in ";\t|," if mark in line)
    return next(
        (mark for mark in ";\t|," if 2 * counts[mark] > len(filled)), max(counts, key=counts.__getitem__, default=" ")
    )


def _rows(text: str, delimiter: str) -> list[_Row]:
    """The rows that are not blank, without their trailing empty cells."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not _is_markup(cells):
                rows.append((reader.line_num, cells))
    except csv.Error:
        raise BadInput("a cell is too long; is a quotation mark left open?", line=reader.line_num) from None
    return rows


def _is_markup(cells: list[str]) -> bool:
    """A Markdown fence, or a rule under a header."""
    if cells[0].startswith("```"):
        return True
    return cells[-1].startswith(("---", ":--", "===")) and not "".join(cells).strip(" |:+=-")


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not NUMBER_LIKE.fullmatch(cells[0]) and not re.fullmatch(r"#\d+", cells[0])


def _is_note(text: str) -> bool:
    """A sentence below the table. A lone label could be a row that has lost its entries."""
    return len(text.split()) > 2 and not NUMBER_LIKE.fullmatch(text)


def _start(rows: list[_Row], words: Collection[str]) -> int:
    """How many rows come before the entries."""
    start, width = 0, max((len(cells) for _, cells in rows[-5:]), default=0)
    for number, (_, cells) in enumerate(rows):
        if _is_comment(cells) or _is_names(cells, words) or _is_numbered_header(cells, rows[number + 1 : number + 3]):
            start = number + 1
        elif len(cells) >= width or NUMBER_LIKE.fullmatch(cells[0]):
            break
    return start


def _is_names(cells: list[str], words: Collection[str]) -> bool:
    if any(map(NUMBER_LIKE.fullmatch, cells)):
        return False
    # Experts may be named A, B, C. But A, B, X is a round of advice with a slip, and must not pass for a header.
    strange = [cell for cell in cells[1:] if cell.lower() not in words]
    advice = any(cell.lower() in words for cell in cells) and len(strange) < 2
    return not advice or any(map(OUTCOME.fullmatch, cells))


def _is_numbered_header(cells: list[str], below: list[_Row]) -> bool:
    """A corner that is blank or says `round`, then distinct names, some of them numbers."""
    if not below or len(below[0][1]) != len(cells):
        return False
    corner = next(column for column, cell in enumerate(below[0][1]) if cell)
    names = cells[corner + 1 :]
    if any(cells[:corner]) or not names or len(set(names)) < len(names) or not _is_corner(cells[corner]):
        return False
    # Above a column of entries, a blank corner is an entry that is missing.
    column = [row[corner] for _, row in below if len(row) > corner]
    alike = names[: len(column)] == column or (_counts(column) and _counts(names))
    return bool(cells[corner]) or alike or not NUMBER_LIKE.fullmatch(column[0])


def _header(above: list[_Row], body: list[_Row], margin: int, delimiter: str) -> list[str] | None:
    """The row above the entries, if it has a name for each column. Otherwise it is a title."""
    if not above:
        return None
    (line, names), (first_line, first) = above[-1], body[0]
    if _is_comment(names) and (names[0] != "#" or delimiter == " "):
        # numpy writes its header as a comment.
        names = [name for name in (names[0].lstrip("# "), *names[1:]) if name]
        return names if len(names) == len(first) else None
    if len(names) > len(first) > 1:
        raise BadInput(f"the header has {len(names)} cells, but line {first_line} has {len(first)}", line=line)
    if len(names) == len(first) > 1 and any(names[:margin]):
        raise BadInput(f"the column {next(filter(None, names))[:40]!r} has no entries", line=line)
    # R writes no cell above the rows' names.
    column = [cells[0] for _, cells in body]
    if len(names) == len(first) - 1 > 1 and (not NUMBER_LIKE.fullmatch(column[0]) or (column[1:] and _counts(column))):
        return ["", *names]
    return names if len(names) == len(first) else None


def _counts(cells: list[str]) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..."""
    return cells[0] in ("0", "1") and all(cell == str(number) for number, cell in enumerate(cells, int(cells[0])))


def _has_labels(sheet: Sheet, words: Collection[str], bounded: bool) -> bool:
    if len(sheet.rows[0]) < 2:
        return False
    column, corner = [cells[0] for cells in sheet.rows], sheet.header[0] if sheet.header else None
    if all(
        cell and cell.lower() not in words and (_is_date(cell) or not NUMBER_LIKE.fullmatch(cell)) for cell in column
    ):
        unlike = len({re.sub(r"\d+", "", label) for label in column}) > 1
        if corner is None and unlike and len(sheet.rows[0]) > 3 and _counts(sheet.rows[0][1:]):
            cause = "this row may be entries, or numbered columns; empty its first cell, or else put a header above it"
            raise BadInput(cause, line=sheet.lines[0])
        return True
    counts, named = _counts(column), corner is not None and _is_corner(corner)
    # In a short column, a last entry of 2 could as well be a slip.
    if bounded and counts and (len(column) > 3 or corner == "t"):
        return True
    if corner is None:
        return False
    too_large = bounded and re.match(r"[2-9]|1\d", column[-1])
    if named and (counts or too_large or not corner.isalpha() or corner.lower() == "row"):
        return True
    if named or (counts and not bounded and len(column) > 1 and max(len(column), len(sheet.rows[0])) > 2):
        cause = f"{corner[:40]!r} may label the rows, or hold entries; name it 'row' if it labels them"
        raise sheet.fault(f"{cause}, or else remove the header", 0, 0)
    return False


def _is_corner(text: str) -> bool:
    """Whether a header's cell announces the rows' labels."""
    return "\\" in text or _LABELS.fullmatch(text) is not None


def _is_date(text: str) -> bool:
    return re.fullmatch(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ T][\d:.]+)?", text) is not None


def _without_columns(sheet: Sheet, count: int) -> Sheet:
    rows = [cells[count:] for cells in sheet.rows] if count else sheet.rows
    return replace(sheet, rows=rows, offset=sheet.offset + count, header=sheet.header and sheet.header[count:])


def _refuse_summaries(sheet: Sheet) -> None:
    if sheet.labels and _SUMMARY.fullmatch(label := sheet.labels[-1].rstrip(":")):
        raise BadInput(f"the row {label!r} looks like a summary; remove it, or rename it", line=sheet.lines[-1])
    if sheet.header and _SUMMARY.fullmatch(name := sheet.header[-1]):
        raise sheet.fault(f"{name!r} looks like a summary; remove it, or rename it", 0, len(sheet.header) - 1)
