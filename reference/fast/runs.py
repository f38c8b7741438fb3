"""Whole runs, a block at a time."""

from fractions import Fraction
from typing import TypeAlias

import numpy as np

from ..algorithms import MultiplicativeWeights
from ..algorithms.arithmetic import BALL_BITS, Number, ball_precision, reported
from ..numbers import Enclosure
from ..tables import Array
from .entries import Entries, Progress
from .history import History
from .rounded import RoundedWeights
from .votes import Voters

Rule: TypeAlias = type[MultiplicativeWeights]


def voted(
    advice: Array, outcomes: Array, epsilon: Fraction, progress: Progress | None, history: History | None = None
) -> tuple[Array, Array]:
    """Weighted Majority on booleans: its predictions, and each expert's mistakes."""
    voters, predictions = Voters(advice.shape[1], len(advice), epsilon), np.empty(len(advice), bool)

    def note(history: History, played: int, mistakes: Array) -> None:
        since = slice(history.rounds[-1] if played else 0, played)
        total = (history.totals[-1] if played else 0) + int((predictions[since] != outcomes[since]).sum())
        history.note(played, total, mistakes, voters.powers.take(mistakes - mistakes.min(), mode="clip"))

    for start, block in Entries(advice).blocks(progress):
        rounds = slice(start, start + len(block))
        predictions[rounds], mistakes = voters.play(advice[rounds], outcomes[rounds])
        if history:
            for row in history.sampled(start, len(block)):
                note(history, start + row, mistakes[row])
    if history:
        note(history, len(advice), voters.mistakes)
    return predictions, voters.mistakes


def in_floats(
    rule: Rule, entries: Entries, epsilon: Fraction, progress: Progress | None, history: History | None = None
) -> tuple[Enclosure, Array]:
    """The expected total, and an estimate of each expert's. Each block is checked while it is in the cache."""
    learner, totals = RoundedWeights(rule, entries.experts, epsilon), np.zeros(entries.experts)
    so_far = 0.0
    for start, block in entries.blocks(progress, learner.longest):
        entries.require_range(start, block, rule.least_entry, rule.entry)
        values = entries.floats(block)
        weights, _, expected = learner.play(values)
        if history:
            for row in history.sampled(start, len(block)):
                history.note(
                    start + row, so_far + expected[:row].sum(), totals + values[:row].sum(axis=0), weights[row]
                )
        so_far += learner.sums[-1]
        totals += np.ones(len(values)) @ values
    if history:
        history.note(entries.rounds, so_far, totals, learner.current())
    return learner.total(), totals


def by_the_book(
    rule: Rule,
    entries: Entries,
    epsilon: Fraction,
    digits: int | None,
    progress: Progress | None,
    history: History | None = None,
) -> Number:
    """The expected total by the textbook rule: in mpmath with so many digits, or else in balls."""
    # 1 - epsilon*cost may cancel as many bits as epsilon has.
    with ball_precision(BALL_BITS + epsilon.denominator.bit_length()):
        learner, totals = rule(entries.experts, epsilon, digits=digits, balls=digits is None), np.zeros(entries.experts)
        total = learner.number(Fraction(0))

        def note(played: int) -> None:
            if history and (played % history.step == 0 or played == entries.rounds):
                history.note(played, total, totals, np.array(learner.probabilities(), float))

        for start, block in entries.blocks(progress, 1):
            note(start)
            total += learner.update(entries.exactly(block[0]))
            totals += entries.floats(block)[0]
        note(entries.rounds)
        return reported(total)
