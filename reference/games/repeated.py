"""Repeated play, exactly, in the two forms that prove the minimax theorem."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from ..algorithms import MWU, RWM
from ..errors import BadInput
from .matrix import Game, Strategy


@dataclass(frozen=True)
class Play:
    """Each round's strategies, their averages, and what those guarantee, in the game's own units.

    lower <= V_R <= V_C <= upper, and upper - lower is the sum of the two players' average regrets.
    """

    rows: tuple[Strategy, ...]
    columns: tuple[Strategy, ...]
    row: Strategy
    column: Strategy
    mean_payoff: Fraction
    lower: Fraction
    upper: Fraction


def rwm_against_best_response(game: Game, rounds: int, epsilon: object) -> Play:
    """The row player runs RWM; the column player sees each mixed strategy and answers it best.

    The payoffs are rescaled to [-1, 0], and a row's cost is minus its payoff.

    >>> play = rwm_against_best_response(Game.of([[1, -1], [-1, 1]]), rounds=2, epsilon="1/2")
    >>> str(play.lower), str(play.upper)
    ('-1/6', '0')
    """
    rescaled, learner = game.rescaled(-1, 0), RWM(game.rows, epsilon)
    rows, columns = [], []
    for _ in range(rounds):
        rows.append(tuple(learner.probabilities()))
        answer = game.best_column(rows[-1])
        columns.append(tuple(Fraction(column == answer) for column in range(game.columns)))
        learner.update([-entries[answer] for entries in rescaled.payoffs])
    return _summary(game, rows, columns)


def mwu_against_mwu(game: Game, rounds: int, epsilon: object) -> Play:
    """Both players run MWU on the game rescaled to [-1, 1]; the column player's payoff is minus the entry.

    Each player's payoffs depend on the other's weights, so the exact numbers at least double in length every round:
    this is for about ten rounds.
    """
    rescaled = game.rescaled(-1, 1)
    row_player, column_player = MWU(game.rows, epsilon), MWU(game.columns, epsilon)
    rows, columns = [], []
    for _ in range(rounds):
        rows.append(tuple(row_player.probabilities()))
        columns.append(tuple(column_player.probabilities()))
        row_player.update(rescaled.row_payoffs(columns[-1]))
        column_player.update([-payment for payment in rescaled.column_payoffs(rows[-1])])
    return _summary(game, rows, columns)


def _summary(game: Game, rows: Sequence[Strategy], columns: Sequence[Strategy]) -> Play:
    if not rows:
        raise BadInput("a play needs at least one round")
    row, column = (tuple(map(_mean, zip(*played, strict=True))) for played in (rows, columns))
    mean_payoff = _mean(list(map(game.payoff, rows, columns)))
    return Play(tuple(rows), tuple(columns), row, column, mean_payoff, game.secured_by(row), game.conceded_by(column))


def _mean(values: Sequence[Fraction]) -> Fraction:
    return sum(values, Fraction(0)) / len(values)
