"""Weights that an author defines by recursion stay positive: shown by one induction for all of them together."""

from functools import reduce

from ..kernel import rules
from ..kernel.definitions import Definition
from ..kernel.rules import Theorem
from ..kernel.terms import ONE, ZERO, Term, every, integer, le, lt, make, substitute
from ..search.context import within_budget
from ..search.deduction import for_all
from .frames import Frame
from .quantifiers import Span, everywhere, instance
from .solver import prove

_WORK = 1_500_000


def positivity(frame: Frame) -> list[Theorem]:
    families = [
        item
        for item in frame.statement.definitions
        if item.recursive
        and frame.has_history(item.head.name)
        and all(name in frame.theory.indices for name in item.parameters[1:])
    ]
    if not families:
        return []
    now, last = frame.new_variable("s"), frame.new_variable("S")
    places = [_places(frame, item, number) for number, item in enumerate(families)]
    entries = [make("var", now, *own, name=item.head.name) for item, own in zip(families, places, strict=True)]
    spans = {index: span for own in places for index, span in own.items()}
    # The kernel has no "and", but the least of several numbers is positive just when all are.
    joint = lt(0, reduce(lambda left, right: make("min", left, right), entries))
    for index, span in reversed(spans.items()):
        joint = every(index, *span, joint)

    def apart(outer: Frame, theorem: Theorem, time: Term) -> list[Theorem] | None:
        found = []
        for entry, own in zip(entries, places, strict=True):
            inner = outer.child()
            inner.rounds = ()
            for index, span in own.items():
                inner = inner.inside(index, span)
            least = instance(theorem, [index if index in own else ONE for index in spans], inner.evident)
            goal = lt(0, substitute(entry, {now.name: time}))
            if (one := inner.root.extended([least]).prove(goal, (1, 2))) is None:
                return None
            for index, span in reversed(own.items()):
                one = everywhere(index, span, one)
            found.append(one)
        return found

    base = within_budget(_WORK, lambda: prove(frame.child(), substitute(joint, {now.name: ZERO}), range(2)))
    held, inner = substitute(joint, {now.name: now - 1}), frame.inside(now, (ONE, last), *entries)
    inner.rounds, inner.names, inner.history = (now,), inner.names | {last.name}, frozenset(("induction",))
    for theorem in apart(inner, rules.assume(held), now - 1) or ():
        inner.add(theorem)
    step = base and within_budget(_WORK, lambda: prove(inner, joint, range(2)))
    if base is None or step is None:
        return []
    induction = rules.apply(rules.apply(rules.induct(now.name, joint, ZERO, last), rules.integral(ZERO, ())), base)
    always = rules.generalise(last.name, rules.apply(induction, everywhere(now, (ONE, last), rules.discharge(held, step))))
    conditions = (integer(now), le(0, now))
    timed = frame.assuming(*conditions)
    return [for_all([now.name], conditions, one) for one in apart(timed, instance(always, [now, now], timed.evident), now) or ()]


def _places(frame: Frame, definition: Definition, number: int) -> dict[Term, Span]:
    return {frame.new_variable(f"{name}{number}"): frame.theory.indices[name] for name in definition.parameters[1:]}
