import json
from fractions import Fraction
from pathlib import Path

import pytest
from regretproof import BadInput, audit, verify

DATA = Path(__file__).parents[1] / "data"
LABELS = json.loads((DATA / "proofs" / "labels.json").read_text())
SLIPS = json.loads((DATA / "variants" / "slips.json").read_text())
HALVING = "about wm\nassume epsilon = 1/2\n"


@pytest.fixture
def audited(tmp_path):
    def run(text, **options):
        (tmp_path / "notes.proof").write_text(text)
        return audit(tmp_path / "notes.proof", **{"checks": False} | options)

    return run


@pytest.mark.parametrize("name", LABELS)
def test_a_proof_breaks_at_the_labelled_step(name):
    report = audit(DATA / "proofs" / name, checks=False)
    assert report.first_broken == LABELS[name]["first_false"]
    assert [step.name for step in report.steps if step.verdict != "proved"] == LABELS[name]["false_steps"]


@pytest.mark.parametrize("slip", SLIPS, ids=lambda slip: slip["file"])
def test_known_variants_are_proved_and_their_slips_found(slip, audited):
    text = (DATA / "variants" / slip["file"]).read_text()
    assert audited(text).status == 0
    assert text.count(slip["old"]) == 1
    slipped = text.replace(slip["old"], slip["new"])
    through = slipped.index("\n", slipped.index(f"step {slip['step']}:"))
    assert audited(slipped[:through]).first_broken == slip["step"]


def test_a_true_step_with_too_weak_a_reason_has_a_countermodel(audited, tmp_path):
    text = "step drop: W[t] <= 3/4*W[t-1] when mistake[t] = 1\nstep total: W[T] <= n*(3/4)^M from drop"
    report = audited(HALVING + text, certificates=tmp_path / "out")
    total = report.steps[1]
    assert (total.verdict, total.follows, report.first_broken, report.status) == ("proved", False, "total", 1)
    checked = verify(total.follows_certificate)
    assert (checked.verdict, checked.without, len(checked.premises)) == ("refuted", ["update", "vote"], 1)
    assert "weights" in total.countermodel
    assert audited(HALVING + text + " expect gap").status == 0


def test_rules_count_only_when_cited(audited):
    drop = "W[t] <= 3/4*W[t-1] when mistake[t] = 1 from"
    report = audited(HALVING + f"step a: {drop} update\nstep b: {drop} vote\nstep c: {drop} update, vote")
    assert [step.follows for step in report.steps] == [False, False, True]


def test_an_error_is_inherited_through_true_steps(audited):
    report = audited(HALVING + "step a: M <= m\nstep b: M <= m + T from a\nstep c: M <= 2*m + T from b")
    assert [(s.verdict, s.follows, s.inherits) for s in report.steps] == [
        ("refuted", None, []),
        ("proved", True, ["a"]),
        ("proved", True, ["a"]),
    ]


def test_nothing_follows_vacuously(audited):
    report = audited(HALVING + "step a: M <= -1\nstep b: M <= -1/2 from a")
    assert (report.steps[1].verdict, report.steps[1].follows) == ("refuted", None)


def test_a_cited_step_keeps_its_own_assumptions(audited):
    text = "about rwm\nstep a: regret <= 0 when n = 1\nstep b: regret <= 0 from a\nstep c: L <= Lbest when n < 2 from a"
    assert [(step.verdict, step.follows) for step in audited(text).steps[1:]] == [("refuted", False), ("proved", True)]


def test_a_missed_expectation_fails_the_audit(audited):
    assert audited("step a: x <= x^2 expect refuted").status == 0
    report = audited("step a: 0 <= x^2 expect refuted")
    assert (report.status, report.first_broken) == (1, None)


def test_one_base_covers_a_step_and_its_citations(audited):
    report = audited("step a: log(4) <= 3/2\nstep b: log(4) <= 7/4 from a\nlog e\nstep c: log(4) <= 3/2")
    assert [step.verdict for step in report.steps] == ["ambiguous", "ambiguous", "proved"]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("about wm\nassume epsilon > 1/2\nassume epsilon < 1/3\nstep a: M >= 0", 3, "contradict"),
        ("step a: x <= 1 when x > 3, x < 2", 1, "contradict"),
        ("about wm\n\nstep a: M <= Lbest", 3, "no meaning"),
        ("step a: x <= x\nstep b: y <= y from a with z = y", 2, "does not have"),
        ("about rwm\nstep a: L >= 0\nabout game\nstep b: V_R <= V_R from a", 4, "using `with`"),
    ],
)
def test_bad_input_names_the_line_and_the_cause(audited, text, line, cause):
    with pytest.raises(BadInput, match=cause) as caught:
        audited(text)
    assert caught.value.line == line and caught.value.file.endswith("notes.proof")


def test_a_supposition_may_be_absurd_and_stays_in_the_statement(audited):
    (step,) = audited("suppose x < 0, x > 1\nstep a: 1 <= 0").steps
    assert (step.verdict, step.assume) == ("proved", ["x < 0", "x > 1"])


def test_steps_are_evaluated_on_a_given_run(audited, tmp_path):
    (tmp_path / "run.csv").write_text("1,0,0,1\n1,0,1,1\n")
    text = HALVING + "step a: W[t] <= W[t-1]\nstep b: W[T] <= n*(3/4)^M\nstep c: x <= exp(x)"
    steady, total, lemma = audited(text, on=tmp_path / "run.csv").steps
    assert (steady.on[0].at, steady.on[0].slack) == ({"t": 2}, Fraction(1, 4))
    assert (total.on[0].left, total.on[0].right, total.on[0].slack) == (Fraction(7, 4), Fraction(9, 4), Fraction(1, 2))
    assert lemma.on is None
    with pytest.raises(BadInput, match="--epsilon"):
        audited("about wm\nstep a: M >= 0", on=tmp_path / "run.csv")


def test_a_given_run_of_advice_is_read_as_run_reads_it(audited, tmp_path):
    (tmp_path / "run.csv").write_text("1,1/2,1\n1/2,1,1\n")
    with pytest.raises(BadInput, match="0 or 1"):
        audited(HALVING + "step a: M >= 0", on=tmp_path / "run.csv")


def test_proved_steps_get_second_opinions(audited):
    (step,) = audited(HALVING + "step a: M <= 2.5*(m + log2(n))", checks=True).steps
    assert [(check.tool, check.outcome) for check in step.checks] == [("z3", "passed"), ("hypothesis", "passed")]
