"""Two rules that use no randomness, and the adversary that defeats every such rule."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias

Costs: TypeAlias = Sequence[Sequence[Fraction | int]]
#: Given the costs of the rounds so far and the number of actions, the action to play (from 0).
Deterministic: TypeAlias = Callable[[Costs, int], int]


def alternate(history: Costs, actions: int) -> int:
    """Play each action in turn."""
    return len(history) % actions


def follow_the_leader(history: Costs, actions: int) -> int:
    """Play the action that has cost least so far; the first, among equals."""
    return min(range(actions), key=lambda action: sum(costs[action] for costs in history))


def defeat(rule: Deterministic, actions: int, rounds: int) -> list[list[int]]:
    """Charge 1 for the action that the rule is about to play, and 0 for the others.

    The rule pays T, while some action is charged at most T // n times: its regret is at least T - T // n.

    >>> average_regret(follow_the_leader, defeat(follow_the_leader, actions=2, rounds=10))
    Fraction(1, 2)
    """
    history: list[list[int]] = []
    for _ in range(rounds):
        choice = rule(history, actions)
        history.append([int(action == choice) for action in range(actions)])
    return history


def average_regret(rule: Deterministic, costs: Costs) -> Fraction:
    """The rule's mean cost, less that of the best fixed action."""
    paid = sum(row[rule(costs[:played], len(row))] for played, row in enumerate(costs))
    return Fraction(paid - min(map(sum, zip(*costs, strict=True))), len(costs))
