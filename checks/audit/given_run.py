"""`audit --on`: each step evaluated by the kernel on one run, where its slack is least."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from ...proofs.kernel.errors import Invalid
from ...proofs.kernel.models import Evaluation, Model
from ...proofs.kernel.statements import Statement
from ...proofs.kernel.terms import Term, le, num
from ...proofs.kernel.theories import ALGORITHMS, epsilon
from ...proofs.kernel.values import Undefined
from ...reference.errors import BadInput
from ...reference.fast.advice import read_advice
from ...reference.files.runs import read_run
from ...reference.numbers import Enclosure, exact
from ...reference.tables import Table
from ..properties.models import implied_by
from .results import Sides
from .values import sides

MOST_ENTRIES = 20_000


class GivenRun:
    def __init__(self, path: Path, rate: Any) -> None:
        self.path, self.rate = path, None if rate is None else num(exact(rate, "epsilon"))
        #: The file as costs or payoffs, and as advice.
        self.models = {advice: self._read_or_fault(advice) for advice in (False, True)}
        if isinstance(fault := self.models[False], BadInput) and isinstance(self.models[True], BadInput):
            raise fault.at(str(path))
        self.is_used, self.obstacle = False, BadInput("no step is about an algorithm's run", str(path))

    def sides(self, statement: Statement) -> list[Sides] | None:
        """None if the step is not about a run, has variables of its own, or assumes what this run does not meet."""
        known = {*statement.theory.symbols, *statement.theory.indices, *(d.head.name for d in statement.definitions)}
        if statement.about not in ALGORITHMS or not statement.free <= known:
            return None
        try:
            evaluation = self._evaluation(statement)
            found = self._tightest(statement, evaluation)
        except BadInput as error:
            self.obstacle = error.at(str(self.path))
            return None
        except Invalid as error:
            self.obstacle = BadInput(f"this is not a run of {statement.about}: {error}", str(self.path))
            return None
        if found is None and not self.is_used:
            self.obstacle = BadInput("the run, with this epsilon, meets no step's assumptions", str(self.path))
        self.is_used |= found is not None
        return found

    def require_use(self) -> None:
        if not self.is_used:
            raise self.obstacle

    def _read_or_fault(self, advice: bool) -> Model | BadInput:
        try:
            return self._read(advice)
        except BadInput as error:
            return error

    def _read(self, advice: bool) -> Model:
        run = read_run(self.path, advice=advice)
        if run.outcomes is None:
            rows, outcomes = Table.of(run.table, "round").fractions(), []
        else:
            said, happened = read_advice(run.table, run.outcomes)
            rows, outcomes = (said != happened[:, None]).astype(int).tolist(), happened.astype(int).tolist()
        if len(rows) * len(rows[0]) > MOST_ENTRIES:
            raise BadInput(f"`--on` takes a run of up to {MOST_ENTRIES:,} entries")
        table = [[num(entry) for entry in row] for row in rows]
        return Model(table=table, counts=[1] * len(rows[0]), outcomes=outcomes if advice else ())

    def _evaluation(self, statement: Statement) -> Evaluation:
        if isinstance(model := self.models[statement.about == "wm"], BadInput):
            raise model
        settled, _ = implied_by(statement.about, model.table)
        sizes = {name: settled[name] for name in ("n", "T")}
        fixed = [
            f.args[1] for f in statement.assume if f.op == "eq" and f.args[0] is epsilon and f.args[1].free <= {*sizes}
        ]
        if self.rate is None and not fixed:
            raise BadInput("the steps do not fix epsilon; give it with --epsilon")
        rate = self.rate or Evaluation(Statement((le(0, 0),)), Model(sizes)).value(fixed[0])
        return Evaluation(
            statement, replace(model, values={"epsilon": rate, "best": settled["best"], "t": num(1), "i": num(1)})
        )

    def _tightest(self, statement: Statement, evaluation: Evaluation) -> list[Sides] | None:
        free = {
            name: int(evaluation.value(last).value)
            for name, (_, last) in statement.theory.indices.items()
            if name in statement.free
        }
        found: dict[Term, Sides] = {}
        for values in product(*(range(1, last + 1) for last in free.values())):
            scope = dict(zip(free, map(num, values), strict=True))
            try:
                if all(evaluation.holds(formula, scope) for formula in statement.assume):
                    for formula in statement.claim:
                        here = sides(evaluation, formula, scope)
                        found[formula] = min(found.get(formula, here), here, key=_room)
            except Undefined:
                continue
        return list(found.values()) or None


def _room(found: Sides) -> tuple[bool, Any]:
    return found.holds, found.slack.lower if isinstance(found.slack, Enclosure) else found.slack
