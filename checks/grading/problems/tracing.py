"""Working an algorithm by hand: Weighted Majority's weights and votes, and the regret of RWM."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from operator import mul
from random import Random

from ....reference.algorithms import trace, trace_wm
from ....reference.errors import BadInput
from .questions import (
    CARRIED,
    RIGHT,
    WRONG,
    Earlier,
    Mark,
    Problem,
    Question,
    compared,
    normalised,
    positive,
    tex,
    tex_row,
    typed_row,
)
from .typed import Typed, bits, number, numbers

HALF = Fraction(1, 2)


def voting(chance: Random, tie: int) -> Problem:
    epsilon, experts, rounds = chance.choice((HALF, HALF, Fraction(1, 3), Fraction(2, 3))), chance.choice((3, 4)), 4

    def vote(weights: Sequence[Fraction], advice: list[int]) -> int:
        lead = sum(weight if says else -weight for weight, says in zip(weights, advice, strict=True))
        return int(lead > 0) if lead else tie

    while True:
        advice = [chance.choices((0, 1), k=experts) for _ in range(rounds)]
        outcomes = chance.choices((0, 1), k=rounds)
        played = trace_wm(advice, outcomes, epsilon).rounds
        predictions = [vote(turn.weights, row) for turn, row in zip(played, advice, strict=True)]
        # The weights must matter: counting heads has to give another answer.
        by_heads = [vote(played[0].weights, row) for row in advice]
        if all(0 < sum(row) < experts for row in advice) and by_heads != predictions != outcomes:
            break
    mistakes = sum(map(int.__ne__, predictions, outcomes))

    def judge_weights(turn: int, typed: list[Typed], earlier: Earlier) -> Mark:
        truth, carried = played[turn].weights, []
        if turn > 1 and (before := positive(earlier, "abc"[turn - 2])):
            after = [own * new / old for own, new, old in zip(before, truth, played[turn - 1].weights, strict=True)]
            carried = [after, normalised(after)]
        return compared(typed, [truth, normalised(truth)], carried)

    def read_predictions(text: str) -> list[int]:
        found = bits(text)
        if text.strip().isdigit():
            found = [0] * (rounds - len(found)) + found  # A spreadsheet drops leading zeros.
        if len(found) != rounds:
            raise BadInput(f"{text!r} is not {rounds} predictions")
        return found

    def judge_predictions(typed: list[int], earlier: Earlier) -> Mark:
        weights = [positive(earlier, letter) or played[turn].weights for turn, letter in enumerate("-abc")]
        return RIGHT if typed == predictions else CARRIED if typed == list(map(vote, weights, advice)) else WRONG

    def judge_mistakes(typed: Typed, earlier: Earlier) -> Mark:
        carried = sum(map(int.__ne__, earlier.get("d", predictions), outcomes))
        return RIGHT if typed.value == mistakes else CARRIED if typed.value == carried else WRONG

    questions = [
        Question(
            f"The weights after round {turn}.",
            typed_row(played[turn].weights),
            partial(numbers, count=experts),
            partial(judge_weights, turn),
            "-ab"[turn - 1],
        )
        for turn in (1, 2, 3)
    ]
    questions += [
        Question("The four predictions.", typed_row(predictions), read_predictions, judge_predictions, "abc"),
        Question("The number of mistakes that it makes.", str(mistakes), number, judge_mistakes, "d"),
    ]
    table = [["Round", *(f"Expert {expert + 1}" for expert in range(experts)), "Outcome"]]
    table += [list(map(str, (turn + 1, *advice[turn], outcomes[turn]))) for turn in range(rounds)]
    working = [["Round", "Weights before it", "Weight for 1", "Weight for 0", "Prediction", "Outcome"]]
    for turn, state in enumerate(played):
        sides = f"${tex(state.weight_for_1)}$", f"${tex(state.weight_for_0)}$"
        working.append([str(turn + 1), tex_row(state.weights), *sides, str(predictions[turn]), str(outcomes[turn])])
    return Problem("Trace Weighted Majority", [wm_rule(epsilon, tie), table], questions, [working])


def wm_rule(epsilon: Fraction, tie: int) -> str:
    return (
        f"Weighted Majority starts every weight at 1 and follows the heavier side; a tie predicts {tie}. After every "
        rf"round it multiplies each wrong expert's weight by $1 - \epsilon$. Here $\epsilon = {tex(epsilon)}$."
    )


def regret(chance: Random, tie: int) -> Problem:
    while True:
        epsilon, experts = chance.choice((HALF, HALF, Fraction(2, 3))), chance.choice((2, 3))
        costs = [chance.choices((Fraction(0), HALF, Fraction(1)), k=experts) for _ in range(3)]
        played = trace("rwm", costs, epsilon)
        shares = [turn.probabilities for turn in played.rounds]
        small = played.total.denominator <= 60 and all(share.denominator <= 20 for row in shares for share in row)
        if small and len(set(shares)) == 3 and len(set(costs[2])) > 1 and played.regret > 0 < played.best_total:
            break

    def judge_shares(turn: int, typed: list[Typed], earlier: Earlier) -> Mark:
        truth, carried = shares[turn], []
        if turn == 2 and (before := positive(earlier, "a")):
            after = [own * (1 - epsilon * cost) for own, cost in zip(before, costs[1], strict=True)]
            # One who gave weights for probabilities has been charged for that.
            carried = [normalised(after), *([after] if not 0.95 < sum(before) < 1.05 else [])]
        return compared(typed, [truth], carried)

    def judge_total(typed: Typed, earlier: Earlier) -> Mark:
        own = [positive(earlier, letter) or shares[turn] for turn, letter in enumerate("-ab")]
        totals = []
        for rows in (shares, own):
            each = [sum(map(mul, row, cost), Fraction(0)) for row, cost in zip(rows, costs, strict=True)]
            totals.append([[sum(each, Fraction(0))], [sum((round(cost, 2) for cost in each), Fraction(0))]])
        return compared([typed], *totals)

    def judge_regret(typed: Typed, earlier: Earlier) -> Mark:
        total, best = (
            earlier[letter].value if letter in earlier else truth
            for letter, truth in (("c", played.total), ("d", played.best_total))
        )
        return compared([typed], [[played.regret]], [[total - best]])

    read = partial(numbers, count=experts)
    best = played.best_total
    questions = [
        Question("The distribution in round 2.", typed_row(shares[1]), read, partial(judge_shares, 1)),
        Question("The distribution in round 3.", typed_row(shares[2]), read, partial(judge_shares, 2), "a"),
        Question("The expected total cost.", str(played.total), number, judge_total, "ab"),
        Question("The best expert's total cost.", str(best), number, lambda typed, _: compared([typed], [[best]], [])),
        Question("The total regret.", str(played.regret), number, judge_regret, "cd"),
    ]
    rule = (
        "Randomized Weighted Majority starts every weight at 1 and follows each expert in proportion to its weight. "
        rf"After a round, a cost of $c$ multiplies a weight by $1 - \epsilon c$. Here $\epsilon = {tex(epsilon)}$, and "
        "the costs are:"
    )
    table = [["Round", *(f"Expert {expert + 1}" for expert in range(experts))]]
    table += [[str(turn), *(f"${tex(cost)}$" for cost in row)] for turn, row in enumerate(costs, 1)]
    working = [["Round", "Weights before it", "Distribution", "Expected cost"]]
    working += [
        [str(turn), tex_row(state.weights), tex_row(state.probabilities), f"${tex(state.expected)}$"]
        for turn, state in enumerate(played.rounds, 1)
    ]
    closing = (
        f"The expected costs add up to ${tex(played.total)}$. The experts' totals are {tex_row(played.expert_totals)}, "
        f"so the regret is ${tex(played.total)} - {tex(best)} = {tex(played.regret)}$."
    )
    return Problem("Compute the regret", [rule, table], questions, [working, closing])
