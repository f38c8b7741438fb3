"""The CSV that Canvas imports: a new one, or the TA's own export with one column filled in."""

import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from ...reference.errors import BadInput
from ...reference.numbers import exact
from .assignment import Assignment
from .results import Graded, Student, points_text
from .tables import csv_text, folded, read_rows

_IDENTITY = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
_POSSIBLE = "Points Possible"


class Gradebook:
    """Read before grading starts, so that a fault in the export shows at once."""

    def __init__(self, assignment: Assignment, export: Path | None) -> None:
        self.exported, total = export is not None, sum(assignment.points.values(), Fraction(0))
        numbered = read_rows(export, ("student",)) if export else [(1, list(_IDENTITY))]
        self.header, *self.rows = [row for _, row in numbered]
        self.columns = {folded(title): place for place, title in enumerate(self.header)}
        if "id" not in self.columns or "section" not in self.columns:
            raise BadInput("a Canvas gradebook has the columns Student, ID and Section", str(export), numbered[0][0])
        titled = re.compile(re.escape(folded(assignment.title)) + r"(?: \(\d+\))?")
        places = [place for place, title in enumerate(self.header) if titled.fullmatch(folded(title))]
        if len(places) > 1:
            raise BadInput(f"several columns are called {assignment.title}; add one's number to the title", str(export))
        self.is_new, names = not places, self.columns["student"]
        possible = next((row for row in self.rows if folded(row[names]) == folded(_POSSIBLE)), None)
        if possible is None:
            possible = [_POSSIBLE if place == names else "" for place in range(len(self.header))]
            self.rows.insert(0, possible)
        if self.is_new:
            for row in (self.header, *self.rows):
                row.append(assignment.title if row is self.header else "")
        self.column = places[0] if places else len(self.header) - 1
        worth = possible[self.column].strip().replace(",", ".")
        if re.fullmatch(r"\d+(\.\d+)?", worth) and exact(worth) != exact(points_text(total)):
            cause = f"{assignment.title} is out of {worth} here, but its points add up to {points_text(total)}"
            raise BadInput(f"{cause}; make [points] in the assignment file agree", str(export))
        possible[self.column] = possible[self.column] or points_text(total)

    def filled(self, graded: Sequence[Graded]) -> tuple[str, list[str]]:
        """The CSV and any warnings. A score that waits for the TA is left as it was."""
        rows, warnings = [list(row) for row in self.rows], []
        if self.exported and self.is_new:
            warnings.append(f"the gradebook has no column {self.header[-1]!r}, so Canvas will make a new assignment")
        index: dict[tuple[str, str], list[int]] = {}
        for place, row in enumerate(rows):
            for key in self._keys(row):
                index.setdefault(key, []).append(place)
        claims: dict[int, list[Graded]] = {}
        for result in graded:
            for student in result.students:
                if not self.exported:
                    rows.append([student.name, student.canvas_id, student.sid, student.email, "", ""])
                places = _rows_of(student, index) if self.exported else [len(rows) - 1]
                if len(places) == 1:
                    claims.setdefault(places[0], []).append(result)
                else:
                    warnings.append(f"{student.name} ({result.file}) matches {len(places)} rows of the gradebook")
        for place, results in claims.items():
            if len(results) > 1:
                warnings.append(f"{' and '.join(each.file for each in results)} are one student's; neither was entered")
            elif not results[0].pending:
                rows[place][self.column] = points_text(results[0].score)
        return csv_text([self.header, *rows]), warnings

    def _keys(self, row: Sequence[str]) -> set[tuple[str, str]]:
        keys = {
            (title, folded(row[place]).removesuffix(".0")) for title, place in self.columns.items() if title in _MATCHED
        }
        last, _, first = row[self.columns["student"]].partition(",")
        return {key for key in keys | {("name", _letters(last + first)), ("name", _letters(first + last))} if key[1]}


_MATCHED = ("id", "sis user id", "sis login id")


def _rows_of(student: Student, index: dict[tuple[str, str], list[int]]) -> list[int]:
    """By the surest thing known. A Canvas id that is not there is another person, whatever the name."""
    if student.canvas_id:
        return index.get(("id", student.canvas_id), [])
    keys = [("sis user id", student.sid), ("sis login id", student.email)]
    keys += [(title, student.name) for title in reversed(_MATCHED)]
    keys += [("sis login id", student.email.partition("@")[0]), ("name", _letters(student.name))]
    return next((index[title, folded(value)] for title, value in keys if (title, folded(value)) in index), [])


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
