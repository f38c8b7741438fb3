"""Runs of an algorithm, in floats and then exactly. Experts that behave alike form a group, with one column."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...proofs.kernel.models import Evaluation, Model, only_an_expert
from ...proofs.kernel.terms import ONE, Lambda, Symbol, Term, as_every, num, substitute, var
from ...proofs.kernel.theories import ALGORITHMS, EXPERT
from ...proofs.search.samples import Array
from .estimates import Estimates, Frame
from .numbers import exactly
from .problems import Problem
from .spaces import Gene, Genes, Space

#: How weights that need not follow the update rule are made from each one's `tweak`: the true weight times it; the
#: same, with each round's total as the rule would have it; and the tweak itself.
SCALED, SHIFTED, CHOSEN = range(3)
MOST_EXPERTS = 10**15


class Runs(Estimates):
    """Each table has a row for each round, a column for each group, and last an axis for the models."""

    def __init__(self, problem: Problem, genes: Genes, table: Array, counts: Array, outcomes: Array) -> None:
        self.genes, self.counts, self.outcomes = genes, counts, outcomes
        self.input = ALGORITHMS[problem.statement.about][0]
        played = np.arange(len(table))[:, None, None] < genes["T"]
        self.table = np.where(played, table, np.nan)
        self.starts = np.cumsum(counts, 0) - counts + 1
        totals = np.where(played, table, 0).sum(0) * (-1 if self.input == "u" else 1)
        best = np.where(counts > 0, np.round(totals, 10), np.inf).argmin(0)
        self.group_of = {"best": best, "i": np.minimum(genes["i"], (counts > 0).sum(0) - 1).astype(int)}
        indices = {name: np.take_along_axis(self.starts, group[None], 0)[0] for name, group in self.group_of.items()}
        indices["t"] = np.clip(np.ceil(genes["t"] * genes["T"]), 1, genes["T"])
        super().__init__(problem.statement, genes | indices, counts.shape[1], problem.solved)
        self.work += 100_000 + 20 * table.size

    @cached_property
    def logs(self) -> Array:
        """The logarithm of each weight, from round 0 on."""
        factor = self.statement.theory.factor.body
        frame = Frame({self.input: self.table}, self.top, 3)
        steps = self.value(factor.args[0], frame) if factor.op == "exp" else np.log(self.value(factor, frame))
        steps = np.where(np.isinf(steps), np.nan, steps) + 0 * self.table
        logs = np.concatenate([np.zeros_like(steps[:1]), steps.cumsum(0)])
        self.work += 20 * logs.size
        if "tweak" in self.genes:
            tweaks, mode = self.genes["tweak"][: len(steps)], self.genes["mode"]
            shifted = np.exp(logs)
            for time, (step, tweak) in enumerate(zip(steps, tweaks, strict=True)):
                due = shifted[time] * np.exp(step)
                shifted[time + 1] = due * tweak * (due * self.counts).sum(0) / (due * tweak * self.counts).sum(0)
            chosen = np.log(tweaks) + np.where(mode == SCALED, logs[1:], 0 * steps)
            logs[1:] = np.where(mode == SHIFTED, np.log(shifted[1:]), chosen)
        return logs

    @cached_property
    def weights(self) -> Array:
        return np.exp(self.logs)

    @cached_property
    def shares(self) -> Array:
        """p, from logarithms, as the weights of a long run underflow."""
        logs = np.where(self.counts > 0, self.logs[:-1], -np.inf)
        relative = np.exp(np.maximum(logs - logs.max(1, keepdims=True), -700))
        self.work += 15 * logs.size
        return relative / (relative * self.counts).sum(1, keepdims=True)

    @cached_property
    def mistakes(self) -> Array:
        lead = (self.shares * self.counts * (2 * self.table - 1)).sum(1)
        mistakes = np.where(np.abs(lead) < 1e-13, 1 - self.outcomes, lead > 0) + 0 * lead
        return np.abs(mistakes - self.genes["flip"][: len(lead)]) if "flip" in self.genes else mistakes

    def family(self, term: Term, frame: Frame) -> Array:
        if term.name not in self.statement.theory.symbols:
            return super().family(term, frame)
        time = self.value(term.args[0], frame)
        if term.name == "W/1":
            return self.entry((self.weights * self.counts).sum(1), [time])
        if term.name == "mistake/1":
            return self.entry(self.mistakes, [time - 1])
        table = self.weights if term.name == "w/2" else self.shares if term.name == "p/2" else self.table
        return self.entry(table, [time - (term.name != "w/2"), self._group(term.args[1], frame)])

    def _group(self, expert: Term, frame: Frame) -> Array:
        home = frame.home(expert)
        if expert.op == "var" and expert.name in (known := self.group_of if home is self.top else home.groups):
            return known[expert.name]
        index = self.value(expert, frame)
        exists = (index >= 1) & (index <= self.genes["n"]) & (index == np.floor(index))
        return np.where(exists, sum((index >= start) * 1 for start in self.starts) - 1, np.nan)

    def cases(self, name: Symbol, body: Term, first: Term, last: Term, frame: Frame) -> tuple[Frame, Array]:
        if (first, last) != EXPERT or not only_an_expert(name, body, self.statement.about):
            return super().cases(name, body, first, last, frame)
        shape = (len(self.counts), *[1] * (frame.axes - 1), -1)
        inner = Frame({name: self.starts.reshape(shape)}, frame, frame.axes + 1)
        inner.groups[name] = np.arange(len(self.counts)).reshape(shape)
        return inner, self.counts.reshape(shape)


class RunSpace(Space):
    """What all families of runs share: n, T, epsilon, the free indices, and the way to an exact model."""

    sizes = ("T", "n")
    reach = 4.0

    def __init__(self, problem: Problem, genes: Mapping[str, Gene], groups: int) -> None:
        indices = {"t": Gene(0, 1, plain=(1, 0, 1 / 2)), "i": Gene(0, groups - 1, whole=True)}
        super().__init__(problem, {**genes, **indices})

    def size_gene(self, name: str, most: int) -> Gene:
        """From the least size allowed, up to `most` or a little past that least."""
        gene = self.bounded(name, Gene(1, MOST_EXPERTS, True, plain=(1, 2, 3, 2, 4), size=True))
        return replace(gene, high=min(gene.high, max(most, gene.low + most // 2)))

    def input_gene(self, *shape: int) -> Gene:
        """Inputs, kept to what is assumed of every one."""
        name, least, _ = ALGORITHMS[self.problem.statement.about]
        conditions = []
        for condition in self.problem.conditions:
            while ranged := as_every(condition):
                condition = ranged[3]
            if condition.free == {f"{name}/2", "t", "i"}:
                conditions.append(replaced_input(condition, name))
        gene = Gene(least, 1, name == "wrong", shape, plain=(1, 0, least, 1 / 2, 0, 1 / 4, 3 / 4, -1 / 2))
        return self.bounded(name, gene, conditions) if conditions else gene

    def estimates(self, genes: Genes) -> Runs:
        raise NotImplementedError

    def built(self, genes: Genes, values: dict[Symbol, Term]) -> Model:
        runs, rounds = self.estimates(genes), int(genes["T"][0])
        counts = [int(count) for count in runs.counts[:, 0] if count]
        free = ("best", *(name for name in ("t", "i") if name in self.statement.free))
        values |= {name: exactly(runs.top.bound[name][0]) for name in free}
        model = Model(values, table=exact_table(runs.table[:rounds, : len(counts), 0]), counts=counts)
        if self.statement.about == "wm":
            model = replace(model, outcomes=[int(bit) for bit in (runs.outcomes + 0 * runs.table[:, 0])[:rounds, 0]])
        model = self.completed(model, {"n": num(sum(counts)), "T": num(rounds)})
        if "flip" in genes and genes["flip"][:rounds].any():
            model = replace(model, mistakes=[int(bit) for bit in np.nan_to_num(runs.mistakes[:rounds, 0])])
        if "tweak" in genes and ((genes["tweak"][:rounds, : len(counts)] != 1).any() or genes["mode"][0] == CHOSEN):
            tweaks = exact_table(genes["tweak"][:rounds, : len(counts), 0])
            model = replace(model, weights=self._weights(model, tweaks, genes["mode"][0]))
        return model

    def _weights(self, model: Model, tweaks: list[list[Term]], mode: int) -> list[list[Term]]:
        if mode == CHOSEN:
            return tweaks
        value, factor = Evaluation(self.statement, model).value, self.statement.theory.factor
        before, weights = [ONE] * len(model.counts), []

        def total(row: list[Term]) -> Term:
            return sum((weight * count for weight, count in zip(row, model.counts, strict=True)), num(0))

        for inputs, row in zip(model.table, tweaks, strict=True):
            due = [value(weight * factor(entry)) for weight, entry in zip(before, inputs, strict=True)]
            tweaked = [value(weight * tweak) for weight, tweak in zip(due, row, strict=True)]
            if mode == SHIFTED:
                tweaked = due if len(set(row)) == 1 else [value(w * total(due) / total(tweaked)) for w in tweaked]
            weights.append(tweaked)
            before = tweaked if mode == SHIFTED else due
        return weights


def replaced_input(condition: Term, name: str) -> Term:
    return substitute(condition, {f"{name}/2": Lambda(("t", "i"), var(name))})


def exact_table(table: Array) -> list[list[Term]]:
    terms = {entry: exactly(entry) for entry in np.unique(table).tolist()}
    return [[terms[entry] for entry in row] for row in table.tolist()]


def group_counts(experts: Array, shares: Array) -> Array:
    """One expert for each group while they last. The rest go by the shares, and to the last group if those are 0."""
    spare = np.maximum(experts - len(shares), 0)
    extra = np.floor(spare * shares / np.maximum(shares.sum(0), 1e-300))
    extra[-1] = np.maximum(spare - extra[:-1].sum(0), 0)
    return (np.arange(len(shares))[:, None] < experts) + extra


def _log_bins(values: Array, base: float) -> Array:
    return np.floor(np.log(values) / np.log(base)).astype(int)


class ShortRuns(RunSpace):
    """Every input is a gene of its own, and so is each weight or mistake that no cited rule fixes."""

    def __init__(self, problem: Problem, rounds: int, groups: int, experts: int) -> None:
        self.problem, without = problem, problem.statement.without
        genes = {"T": self.size_gene("T", rounds), "n": self.size_gene("n", experts)}
        # A run that must be longer than this repeats itself.
        rounds = min(int(genes["T"].high), 3 * rounds)
        genes |= {"input": self.input_gene(rounds, groups), "share": Gene(0, 1, shape=(groups,), plain=(0, 1))}
        bits = Gene(0, 1, True, (rounds,), plain=(0, 0, 0, 1))
        if problem.statement.about == "wm":
            genes |= {"outcome": bits} | ({"flip": bits} if "vote" in without else {})
        if "update" in without:
            plain = (1, 1, 1, 1 / 2, 2, 1 / 4, 3 / 4, 3 / 2, 1 / 10, 4, 2 / 3, 1 / 3, 10)
            genes["tweak"] = Gene(0, np.inf, shape=(rounds, groups), plain=plain, excluded=(0,))
            genes["mode"] = Gene(SCALED, CHOSEN, True, plain=(SCALED, CHOSEN, SHIFTED, SHIFTED))
        super().__init__(problem, genes, groups)

    def drawn(self, generator: np.random.Generator, count: int) -> Array:
        """Many runs depart from the rules in few places, as the premises must still hold."""
        population = super().drawn(generator, count)
        for name, neutral in (("tweak", 1), ("flip", 0)):
            if name in self.rows:
                block = population[self.rows[name]]
                block[generator.random(block.shape) < generator.choice([0, 0, 0.5, 0.8, 1], count)] = neutral
        return population

    def estimates(self, genes: Genes) -> Runs:
        rounds = np.arange(int(genes["T"].max())) % len(genes["input"])
        genes = genes | {name: genes[name][rounds] for name in ("input", "outcome", "flip", "tweak") if name in genes}
        counts = group_counts(genes["n"], genes["share"])
        return Runs(self.problem, genes, genes["input"], counts, genes.get("outcome", 0))

    def niches(self, population: Array) -> Array:
        genes = self.split(population)
        return _niches(genes, 1.5) * 3 + genes.get("mode", genes[""]).astype(int)


class PhasedRuns(RunSpace):
    """Long runs in a few phases. Each mixes two rows of inputs evenly, in a proportion of its own."""

    allowance = 20_000_000

    def __init__(self, problem: Problem, rounds: int, experts: int, phases: int = 3, groups: int = 3) -> None:
        self.problem = problem
        genes = {
            "T": self.size_gene("T", rounds),
            "n": self.size_gene("n", experts),
            "input": self.input_gene(phases, 2, groups),
            "mixture": Gene(0, 1 / 2, shape=(phases,), plain=(0, 1 / 2, 1 / 2)),
            "length": Gene(0, 1, shape=(phases,), plain=(1, 0, 1 / 2, 1 / 4, 1 / 10)),
            "share": Gene(0, 1, shape=(groups,), plain=(0, 1)),
        }
        super().__init__(problem, genes, groups)

    def estimates(self, genes: Genes) -> Runs:
        time, models = np.arange(int(genes["T"].max()))[:, None], np.arange(len(genes["T"]))
        lengths = genes["length"] + 1e-12
        starts = np.round((np.cumsum(lengths, 0) - lengths) / lengths.sum(0) * genes["T"])
        phase = sum((time >= start) * 1 for start in starts) - 1
        since, mixture = time - starts[phase, models], genes["mixture"][phase, models]
        second = np.floor((since + 1) * mixture + 1e-9) > np.floor(since * mixture + 1e-9)
        table = genes["input"][phase, second * 1, :, models].transpose(0, 2, 1)
        return Runs(self.problem, genes, table, group_counts(genes["n"], genes["share"]), 0)

    def batches(self, population: Array) -> list[Array]:
        """Runs of like length, in batches small enough for the processor's cache."""
        rounds = population[self.rows["T"]][0]
        bins = _log_bins(np.maximum(rounds, 16), 2.5)
        alike = [np.flatnonzero(bins == label) for label in np.unique(bins)]
        return [
            part for same in alike for part in np.array_split(same, min(len(same), 1 + rounds[same].sum() // 30_000))
        ]

    def niches(self, population: Array) -> Array:
        return _niches(self.split(population), 4)


def _niches(genes: Genes, base: float) -> Array:
    """Sizes and rates that are far apart do not compete: a true bound is tight at some of them, which would win."""
    rate = np.digitize(genes.get("epsilon", genes[""]), [0.01, 0.1, 0.4, 0.8, 0.97])
    return (_log_bins(genes["T"], base) * 8 + np.digitize(genes["n"], [2, 3, 5, 30, 10**4])) * 8 + rate
