"""What student code can be asked to do: for each task its inputs, its exact judge and its known bugs."""

from typing import Any

from ..assignment import Assignment
from .adversary import Adversary
from .base import Task
from .games import GameSolving
from .voting import Voting
from .weighting import Weighting


def task_for(assignment: Assignment) -> Task[Any]:
    kinds: dict[str, type[Task[Any]]] = {"wm": Voting, "game": GameSolving, "adversary": Adversary}
    return kinds.get(assignment.task, Weighting)(assignment)
