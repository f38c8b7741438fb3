"""Working with bounds: choosing epsilon, and stating a mistake bound, which goes to the prover."""

import re
import shlex
from fractions import Fraction
from functools import cache, partial
from itertools import product
from math import ceil, log
from random import Random

from ....proofs.kernel.terms import Term, var
from ....proofs.language.scope import Scope
from ....proofs.language.syntax import is_latex
from ....reference.errors import BadInput
from .questions import CARRIED, RIGHT, WRONG, Earlier, Mark, Problem, Question, compared, tex
from .tracing import wm_rule
from .typed import WORKING_ERROR, Typed, number, value_of

PROVER_SECONDS = 30


def tuning(chance: Random, tie: int) -> Problem:
    experts, rounds = chance.choice((4, 5, 8, 10, 16, 20, 32, 50, 100)), chance.choice((100, 400, 900, 2500, 10000))
    delta = Fraction(1, chance.choice((2, 4, 5, 10)))
    read = partial(number, names={"n": Fraction(experts), "T": Fraction(rounds)})
    logarithm, best = read("ln(n)").value, read("sqrt(ln(n)/T)").value
    bound, enough = 2 * best * rounds, ceil(4 * logarithm / delta**2)

    def judge_bound(typed: Typed, earlier: Earlier) -> Mark:
        own = earlier["a"].value if "a" in earlier else Fraction(0)
        carried = [[own * rounds + logarithm / own], [2 * own * rounds]] if own > 0 else []
        return compared([typed], [[bound]], carried)

    def judge_rounds(typed: Typed, earlier: Earlier) -> Mark:
        if enough <= typed.value <= enough * (1 + WORKING_ERROR):
            return RIGHT
        if "a" in earlier and not earlier["a"].counts_as(best):
            # The same wrong logarithm again, known only to the digits of the first answer.
            carried = 4 * earlier["a"].value ** 2 * rounds / delta**2
            if carried and abs(typed.value - carried) <= 1 + carried / 50:
                return CARRIED
        return WRONG

    statement = (
        r"For $\epsilon \le \tfrac{1}{2}$, Randomized Weighted Majority with $n$ experts has total regret at most "
        rf"$\epsilon T + \ln(n) / \epsilon$ over $T$ rounds. Take $n = {experts}$."
    )
    questions = [
        Question(
            rf"The $\epsilon$ that makes this bound least for $T = {rounds}$.",
            f"sqrt(ln({experts})/{rounds})",
            read,
            lambda typed, _: compared([typed], [[best]], []),
        ),
        Question(r"The bound for that $\epsilon$ and $T$.", f"2*sqrt({rounds}*ln({experts}))", read, judge_bound, "a"),
        Question(
            rf"The least $T$ at which the bound, with the best $\epsilon$ for it, is at most ${tex(delta)}$ a round.",
            str(enough),
            read,
            judge_rounds,
            "a",
        ),
    ]
    working = [
        r"The product of the two terms does not depend on $\epsilon$, so their sum is least when they are equal: "
        rf"$\epsilon = \sqrt{{\ln(n) / T}} \approx {float(best):.3g}$. The bound is then "
        rf"$2 \sqrt{{T \ln n}} \approx {float(bound):.4g}$.",
        rf"That is $2 \sqrt{{\ln(n) / T}}$ a round, which is at most ${tex(delta)}$ when "
        rf"$T \ge {4 / delta**2} \ln {experts} \approx {float(4 * logarithm / delta**2):.2f}$.",
    ]
    return Problem("Choose epsilon", [statement], questions, working)


def mistake_bound(chance: Random, tie: int) -> Problem:
    epsilon = Fraction(1, chance.choice((2, 3, 4, 5, 10)))
    penalty, drop = 1 / (1 - epsilon), 1 / (1 - epsilon / 2)
    prompt = (
        r"State an upper bound on its mistakes $M$ that holds on every run with $n \ge 2$ experts, in terms of $n$ and "
        "the best expert's mistakes $m$. It must be within a factor of 2 of what the argument from the total weight "
        "gives. Write `ln` or `log2`, as in `M <= m + ln(n)`."
    )
    answer = f"M <= (m*ln({penalty}) + ln(n))/ln({drop})"
    working = [
        r"At each mistake at least half of the weight is multiplied by $1 - \epsilon$, so the total is multiplied by "
        rf"at most $1 - \epsilon/2 = {tex(1 / drop)}$. It starts at $n$, and never falls below the best expert's "
        rf"weight: $({tex(1 - epsilon)})^m \le n ({tex(1 / drop)})^M$.",
        rf"Taking logarithms, $M \le (m \ln {tex(penalty)} + \ln n) / \ln {tex(drop)} \approx "
        rf"{log(penalty) / log(drop):.3f} m + {1 / log(drop):.3f} \ln n$. Any other true bound counts, if it is "
        "strong enough.",
    ]
    question = Question(prompt, answer, _claim, lambda claim, _: judge_claim(claim, epsilon))
    return Problem("State a bound", [wm_rule(epsilon, tie)], [question], working)


def _claim(text: str) -> str:
    """A bare formula is the bound on M."""
    text = re.sub(r"(?<![\\\w])eps\b", "epsilon", text.strip())
    if not re.search(r"[<>=≤≥⩽⩾]|\\[lg][et]", text.replace("\\left", "")):
        text = f"$M \\le {text.strip('$')}$" if is_latex(text) else f"M <= {text}"
    _bound(text, "e")
    return text


def _bound(claim: str, base: str) -> Term:
    comparison, *more = Scope().speaking_about("wm").comparisons(claim)(base)
    small, large = comparison.args[:: -1 if comparison.op in ("ge", "gt") else 1]
    if more or comparison.op == "eq" or small is not var("M"):
        raise BadInput("this is not of the form M <= a formula")
    if unknown := sorted(large.free - {"m", "n", "epsilon", "T"}):
        raise BadInput(f"{unknown[0]} has no meaning here")
    return large


@cache
def judge_claim(claim: str, epsilon: Fraction) -> Mark:
    from ...audit.claims import prove

    if "T" in _bound(claim, "e").free:
        return Mark(False, "the bound was to be in m and n alone")
    if all(_too_weak(_bound(claim, base), epsilon) for base in ("e", "2")):
        return Mark(False, "the bound is weaker than was asked for")
    result = prove(claim, assume=[f"epsilon = {epsilon}", "n >= 2"], about="wm", timeout=PROVER_SECONDS)
    if result.verdict == "proved":
        return Mark(True, "proved")
    if result.verdict == "refuted":
        return Mark(False, f"refuted: a run breaks it, which this shows: {_command(claim, epsilon)}")
    reasons = {"ambiguous": "it is true in one base of log and false in the other", "undefined": "it can have no value"}
    return Mark(None, reasons.get(result.verdict, "the prover could neither prove nor refute it"))


def _command(claim: str, epsilon: Fraction) -> str:
    return shlex.join(["regretproof", "prove", claim, "--about", "wm", "--assume", f"epsilon = {epsilon}, n >= 2"])


def _too_weak(bound: Term, epsilon: Fraction) -> bool:
    """Whether it is more than twice the potential argument's bound, plus 2, at some size small or large."""
    for mistakes, experts in product((0, 1, 10, 10**6), (2, 3, 16, 1000, 2**64)):
        standard = (log(experts) - mistakes * log(1 - epsilon)) / -log(1 - epsilon / 2)
        if value_of(bound, {"m": Fraction(mistakes), "n": Fraction(experts), "epsilon": epsilon}) > 2 * standard + 2:
            return True
    return False
