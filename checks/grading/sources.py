"""The code in a hand-in: which file to grade, and its text. Nothing here parses or runs Python."""

import json
import re
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import PurePosixPath

from ...reference.errors import BadInput
from .assignment import Code
from .submissions import CODE, Submission, archive_files

LARGEST_CODE = 2_000_000
MOST_CODE_FILES = 200


@dataclass(frozen=True)
class Program:
    file: str
    #: (what an error calls it, its text) for the file, or for each of a notebook's cells.
    cells: tuple[tuple[str, str], ...]
    #: The student's other modules, by their path from the graded file.
    helpers: dict[str, str]
    review: tuple[str, ...]


def program(submission: Submission, code: Code) -> Program:
    files, places, troubles = dict(submission.files), dict(submission.places), []
    for path in [path for path in files if path.suffix.lower() == ".zip"]:
        try:
            for inner, read in archive_files(files[path]()).items():
                files[path / inner], places[path / inner] = read, f"{places[path]}/{inner}"
        except BadInput as error:
            troubles.append(error.at(places[path]))
    paths = [path for path in files if path.suffix.lower() in CODE]
    if len(paths) > MOST_CODE_FILES:
        raise BadInput(f"it has more than {MOST_CODE_FILES} code files", submission.file)
    cells = {}
    for path in paths:
        try:
            cells[path] = _cells(path, files[path]())
        except BadInput as error:
            troubles.append(error.at(places[path]))
    name = re.escape(code.name)
    definition = re.compile(rf"^[ \t]*(?:(?:def|class)\s+{name}\b|{name}\s*=)", re.MULTILINE)
    defining = [path for path in cells if any(definition.search(text) for _, text in cells[path])]
    if not defining and (troubles or not cells):
        raise troubles[0] if troubles else BadInput("it has no .py or .ipynb file", submission.file)
    asked = [path for path in defining if path.name == code.file]
    mentioning = [path for path in cells if any(code.name in text for _, text in cells[path])]
    chosen, *rivals = asked or defining or (mentioning or list(cells))[:1]
    review = [str(trouble) for trouble in troubles]
    if rivals:
        others = ", ".join(map(str, rivals[:5]))
        review.append(f"{chosen} was graded, but {code.name} is also in {others}")
    helpers = {
        str(path.relative_to(chosen.parent)): cells[path][0][1]
        for path in cells
        if path.suffix == ".py" and path != chosen and path.is_relative_to(chosen.parent)
    }
    return Program(places[chosen], cells[chosen], helpers, tuple(review))


def _cells(path: PurePosixPath, content: bytes) -> tuple[tuple[str, str], ...]:
    name = path.name.encode(errors="replace").decode()
    if path.suffix.lower() == ".py":
        try:
            cells = [(name, decode_source(content))]
        except (SyntaxError, UnicodeError, LookupError):
            raise BadInput("the file is not UTF-8 text; save it as UTF-8") from None
    else:
        try:
            cells = [
                (f"{name}, cell {number}", "".join(cell["source"]))
                for number, cell in enumerate(json.loads(content)["cells"], 1)
                if cell["cell_type"] == "code"
            ]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise BadInput("the file is not a Jupyter notebook") from None
    if sum(len(text) for _, text in cells) > LARGEST_CODE:
        raise BadInput(f"the file has more than {LARGEST_CODE:,} characters of code")
    return tuple(cells)
