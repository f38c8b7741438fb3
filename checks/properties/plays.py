"""The minimax argument acted out on generated games, by the reference players."""

from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

from hypothesis import strategies as st

from ...proofs.games.solving import solve
from ...proofs.kernel.intervals import Enclosures
from ...proofs.kernel.terms import ln
from ...reference.games import Game, Play, mwu_against_mwu, rwm_against_best_response
from ..independent import Check
from .trials import try_out

Links: TypeAlias = Callable[[Game, int, Fraction], dict[str, bool]]

GAMES = 60
LARGEST_SIDE = 4


def play_checks() -> list[Check]:
    # Two learners' exact weights double in length each round.
    return [_check("RWM against best responses", _one_learner, 40), _check("MWU against MWU", _two_learners, 5)]


@st.composite
def _games(draw: st.DrawFn) -> Game:
    """With entries from a narrow range, ties, repeated lines and constant games are common."""
    rows, columns, spread = (draw(st.integers(1, most)) for most in (LARGEST_SIDE, LARGEST_SIDE, 5))
    row = st.lists(st.integers(-spread, spread), min_size=columns, max_size=columns)
    return Game.of(draw(st.lists(row, min_size=rows, max_size=rows)))


def _check(name: str, links: Links, longest: int) -> Check:
    failures: list[str] = []
    seen = set()

    def holds(case: tuple[Game, int, Fraction]) -> bool:
        game, rounds, epsilon = case
        seen.add(case)
        broken = [link for link, true in links(*case).items() if not true]
        matrix = [[int(entry) for entry in row] for row in game.payoffs]
        failures.extend(f"{link} fails on {matrix} with T = {rounds} and epsilon = {epsilon}" for link in broken[:1])
        return not broken

    rates = st.sampled_from([Fraction(1, 2), Fraction(1, 4), Fraction(1, 10)])
    try_out(st.tuples(_games(), st.integers(1, longest), rates), holds, GAMES)
    if failures:
        return Check.by("hypothesis", "failed", f"{name}: {failures[-1]}")
    sizes = f"up to {LARGEST_SIDE}x{LARGEST_SIDE} and T <= {longest}"
    return Check.by("hypothesis", "passed", f"{name}: each link on {len(seen)} generated plays, {sizes}")


def _average_regret_bound(options: int, rounds: int, epsilon: Fraction) -> Fraction:
    return epsilon + Fraction(Enclosures(20).of(ln(options))[1]) / (epsilon * rounds)


def _shared_links(game: Game, play: Play, value: Fraction, bound: Fraction) -> dict[str, bool]:
    return {
        "lower <= value <= upper": game.secured_by(play.row) <= value <= game.conceded_by(play.column),
        "the row player's regret bound": play.mean_payoff >= play.upper - bound,
    }


def _one_learner(game: Game, rounds: int, epsilon: Fraction) -> dict[str, bool]:
    game = game.rescaled(-1, 0)
    play, value = rwm_against_best_response(game, rounds, epsilon), solve(game.payoffs).value
    links = _shared_links(game, play, value, _average_regret_bound(game.rows, rounds, epsilon))
    return links | {"each round earns at most V_R": max(map(game.payoff, play.rows, play.columns)) <= value}


def _two_learners(game: Game, rounds: int, epsilon: Fraction) -> dict[str, bool]:
    game = game.rescaled(-1, 1)
    play, value = mwu_against_mwu(game, rounds, epsilon), solve(game.payoffs).value
    links = _shared_links(game, play, value, _average_regret_bound(game.rows, rounds, epsilon))
    bound = _average_regret_bound(game.columns, rounds, epsilon)
    return links | {"the column player's regret bound": play.mean_payoff <= play.lower + bound}
