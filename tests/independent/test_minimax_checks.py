import z3
from regretproof.checks.properties import plays
from regretproof.checks.smt import minimax
from regretproof.reference.games import repeated


def test_every_check_passes():
    checks = minimax.minimax_checks()
    assert [check.outcome for check in checks] == ["passed"] * 12
    assert {check.tool for check in checks} == {"z3", "hypothesis"}


def test_symmetry_leaves_one_game_of_each_class():
    # By Burnside's lemma.
    assert [sum(1 for _ in minimax.games_up_to_symmetry(size, size)) for size in (2, 3)] == [27, 738]


def test_pure_strategies_leave_a_gap(monkeypatch):
    def is_pure(shares):
        return z3.And(*[z3.Or(share == 0, share == 1) for share in shares], z3.Sum(shares) == 1)

    monkeypatch.setattr(minimax, "is_strategy", is_pure)
    assert minimax.no_gap_in_two_by_two().outcome == "failed"
    assert minimax.small_games((2, 2)).outcome == "failed"


def test_each_link_fails_with_a_planted_error():
    planted = {
        "planted response": "earned >= T*V_R",
        "planted hindsight": "hindsight <= T*V_C",
        "planted regret": "earned >= hindsight - eta*T",
        "planted gap": "V_C - V_R < (hindsight - earned)/T",
    }
    found = [check for check in minimax.link_checks(planted) if check.scope.startswith("planted")]
    assert [check.example.verdict for check in found] == ["refuted"] * 4


def test_a_learner_that_does_not_learn_is_caught(monkeypatch):
    monkeypatch.setattr(repeated.RWM, "update", lambda *_: None)
    assert "regret bound fails" in plays.play_checks()[0].scope


def test_a_wrong_value_is_caught_in_both_plays(monkeypatch):
    solve = plays.solve
    monkeypatch.setattr(plays, "solve", lambda game: solve([[entry + 1 for entry in row] for row in game]))
    assert [check.outcome for check in plays.play_checks()] == ["failed", "failed"]
