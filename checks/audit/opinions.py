"""z3 and hypothesis look at an audit's steps in a process of their own, while the proofs are being searched for."""

import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple, TypeAlias

from ...proofs.language.documents import Document
from ...proofs.language.scope import BASES
from ..independent import Check
from .claims import bases_of
from .deciding import Clock, second_opinions
from .sources import read_document

#: A document's position, a step's name, and the base of `log`.
Key: TypeAlias = tuple[int, str, str]
MINIMAX: Key = (-1, "", BASES[0])


class Request(NamedTuple):
    files: Sequence[Path]
    timeout: float | None
    #: Whether to check the minimax argument as a whole, and whether on every 3x3 game.
    minimax: bool
    thorough: bool


def opinions(documents: Sequence[Document], request: Request) -> dict[Key, list[Check]]:
    found = {}
    for position, document in enumerate(documents):
        for step in document.steps.values():
            is_wanted = step.expect in (None, "proved", "gap") and not step.scope.supposing
            for base in bases_of(step.statement) if is_wanted else ():
                found[position, step.name, base] = second_opinions(step.statement(base), Clock.started(request.timeout))
    if request.minimax:
        from ..smt.minimax import minimax_checks

        found[MINIMAX] = minimax_checks(request.thorough)
    return {key: [replace(check, example=None) for check in checks] for key, checks in found.items()}


def _contents(documents: Sequence[Document]) -> list[object]:
    steps = (step for document in documents for step in document.steps.values())
    return [(step.name, step.statement("e").describe()) for step in steps]


class Pending(NamedTuple):
    request: Request
    process: "subprocess.Popen[bytes]"
    answer: IO[bytes]

    def wait(self, documents: Sequence[Document]) -> dict[Key, list[Check]]:
        """The other process reads the files anew, so a pipe or a file that was saved meanwhile is checked here."""
        if self.process.wait() == 0:
            self.answer.seek(0)
            contents, found = pickle.load(self.answer)
            if contents == _contents(documents):
                return dict(found)
        return opinions(documents, self.request)


@contextmanager
def in_the_background(request: Request) -> Iterator[Pending]:
    with TemporaryFile() as question, TemporaryFile() as answer:
        pickle.dump(tuple(request), question)
        question.seek(0)
        # Its own process group keeps Ctrl-C for this process, which then ends it.
        command = [sys.executable, "-P", "-m", __name__]
        with subprocess.Popen(
            command, stdin=question, stdout=answer, stderr=subprocess.DEVNULL, start_new_session=True
        ) as process:
            try:
                yield Pending(request, process, answer)
            finally:
                process.kill()


if __name__ == "__main__":
    asked = Request(*pickle.load(sys.stdin.buffer))
    read = [read_document(file) for file in asked.files if file.is_file()]
    pickle.dump((_contents(read), opinions(read, asked)), sys.stdout.buffer)
