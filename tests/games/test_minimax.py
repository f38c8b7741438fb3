import operator
from fractions import Fraction as F
from math import log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from regretproof import BadInput, minimax, solve
from regretproof.checks.plots import minimax_figure
from regretproof.proofs.games.playing import RepeatedPlay
from regretproof.proofs.kernel.games import check_game
from regretproof.reference.games import Game, mwu_against_mwu, rwm_against_best_response
from regretproof.reference.numbers import Enclosure

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
entries = st.integers(-2, 2) | st.fractions(-3, 3, max_denominator=5)
matrices = st.integers(1, 4).flatmap(
    lambda n: st.lists(st.lists(entries, min_size=n, max_size=n), min_size=1, max_size=4)
)
RELATIONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}


def ends(side):
    return (side.lower, side.upper) if isinstance(side, Enclosure) else (side,)


def assert_sound(argument, matrix):
    game = Game.of(matrix)
    assert check_game(argument.certificate) == (argument.lower, argument.upper)
    assert (game.secured_by(argument.row), game.conceded_by(argument.column)) == (argument.lower, argument.upper)
    assert argument.lower <= solve(matrix).value <= argument.upper < argument.lower + argument.delta
    for step in argument.steps:
        outcomes = [RELATIONS[step.relation](left, right) for left in ends(step.left) for right in ends(step.right)]
        # When one column answers every round, ALG equals T*lower', which an enclosure cannot show.
        assert any(outcomes) if step.name == "responses" else all(outcomes), step


@quick
@given(matrices, st.sampled_from(["1/2", "10%", "7"]), st.sampled_from([1, 10**400, F(1, 10**400)]))
def test_every_inequality_holds_with_its_numbers(matrix, delta, scale):
    matrix = [[1 + entry * scale for entry in row] for row in matrix]
    argument = minimax(matrix, delta if "%" in delta else F(delta) * scale)
    assert_sound(argument, matrix)
    assert argument.rounds == argument.planned_rounds
    assert argument.rounds - 1 <= log(len(matrix)) / argument.epsilon**2 < argument.rounds


def test_a_long_play_stops_once_the_gap_has_closed():
    matrix = np.random.default_rng(0).integers(-100, 101, (200, 200))
    argument = minimax(matrix, "1%")
    assert argument.delta == 2 and argument.rounds < argument.planned_rounds == 211_933
    assert_sound(argument, matrix)
    assert minimax([[1, -1], [-1, 1]], "0.01", all_rounds=True).rounds == 110_904


def test_the_fast_play_is_the_textbook_one():
    game = Game.of(np.random.default_rng(1).integers(0, 1000, (4, 5)))
    book = rwm_against_best_response(game, 40, "1/4")
    rescaled = game.rescaled(-1, 0)
    play = RepeatedPlay(-np.array(rescaled.payoffs, float), F(1, 4))
    for rounds in (1, 9, 30):
        play.play(rounds)
    assert [F(count, 40) for count in play.column_counts.tolist()] == list(book.column)
    assert play.row_sum / 40 == pytest.approx(np.array(book.row, float), abs=1e-13)
    assert -sum(map(rescaled.payoff, book.rows, book.columns)) in play.learner.total()


@pytest.mark.parametrize("play", [rwm_against_best_response, mwu_against_mwu])
@settings(quick, max_examples=30)
@given(matrices, st.integers(1, 5))
def test_repeated_play_traps_the_value_and_the_mean_payoff(play, matrix, rounds):
    result = play(Game.of(matrix), rounds, "1/2")
    assert result.lower <= solve(matrix).value <= result.upper
    if play is rwm_against_best_response:
        assert result.mean_payoff <= result.lower


def test_mwu_players_pull_in_opposite_directions():
    play = mwu_against_mwu(Game.of([[1, 0], [0, -1]]), 2, "1/2")
    assert (play.rows[1], play.columns[1]) == ((F(5, 8), F(3, 8)), (F(3, 8), F(5, 8)))


@pytest.mark.parametrize("scale", [1, 10**400])
def test_the_plot_has_the_value_between_the_bounds(scale):
    matrix = [[3 * scale, -scale], [-2 * scale, scale]]
    figure = minimax_figure(minimax(matrix, "5%"), F(scale, 7))
    upper, lower, value = (np.array(line.get_ydata()) for line in figure.axes[0].lines)
    assert (lower <= value[0] + 1e-12).all() and (value[0] <= upper + 1e-12).all()
    assert upper[-1] - lower[-1] < (upper[0] - lower[0]) / 10


@pytest.mark.parametrize(("delta", "cause"), [(0, "positive"), ("x", "delta: 'x'"), ("1e-400", "take 0.00024 or more")])
def test_bad_delta(delta, cause):
    with pytest.raises(BadInput, match=cause):
        minimax([[1, -1], [-1, 1]], delta)
