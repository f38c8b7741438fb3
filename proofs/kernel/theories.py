"""What the names of a run or a game mean: the algorithms' defining equations, and nothing derived from them."""

from dataclasses import dataclass, field

from .errors import Invalid
from .terms import (
    ONE,
    ZERO,
    Lambda,
    Operand,
    Symbol,
    Term,
    eq,
    every,
    exp,
    forall,
    implies,
    integer,
    le,
    lt,
    make,
    num,
    total,
    var,
    within,
)

n, T, t, i, j, epsilon, best = map(var, ("n", "T", "t", "i", "j", "epsilon", "best"))
rows, columns, V_R, V_C = map(var, ("rows", "columns", "V_R", "V_C"))
ROUND, EXPERT, ROW, COLUMN = (ONE, T), (ONE, n), (ONE, rows), (ONE, columns)

#: For each algorithm: its input's name, that input's least value, and a weight's factor in terms of the input.
ALGORITHMS = {
    "wm": ("wrong", 0, 1 - epsilon * var("wrong")),
    "rwm": ("c", 0, 1 - epsilon * var("c")),
    "hedge": ("c", 0, exp(-epsilon * var("c"))),
    "mwu": ("u", -1, ONE + epsilon * var("u")),
}


@dataclass(frozen=True)
class Theory:
    #: Each of its symbols, with the range of each index.
    symbols: dict[Symbol, tuple[tuple[Term, Term], ...]] = field(default_factory=dict)
    #: The range of an index that a statement leaves free.
    indices: dict[Symbol, tuple[Term, Term]] = field(default_factory=dict)
    #: Names for totals, each in terms of those before it.
    totals: dict[Symbol, Term] = field(default_factory=dict)
    #: What always holds, by name.
    facts: dict[str, Term] = field(default_factory=dict)
    #: What a step may rely on only if it cites it.
    rules: dict[str, tuple[Term, ...]] = field(default_factory=dict)
    factor: Lambda = Lambda((), ONE)


def w(time: Operand, expert: Operand) -> Term:
    return var("w", time, expert)


def W(time: Operand) -> Term:
    return var("W", time)


def theory(about: str, update: Term | None = None) -> Theory:
    if update is not None and about not in ("rwm", "mwu"):
        raise Invalid("only rwm and mwu take an update rule")
    if about in ALGORITHMS:
        return _run(about, update)
    if about not in ("none", "game"):
        raise Invalid(f"there is no theory {about!r}")
    return _game() if about == "game" else Theory()


def _counts(*sizes: Term) -> dict[str, Term]:
    whole = {f"{size.name} whole": integer(size) for size in sizes}
    return whole | {f"{size.name} least": le(1, size) for size in sizes}


def _each(formula: Term) -> Term:
    return every(t, *ROUND, every(i, *EXPERT, formula))


def _run(about: str, update: Term | None) -> Theory:
    name, least, standard = ALGORITHMS[about]
    factor, entry = Lambda((name,), standard if update is None else update), var(name, t, i)
    if not factor.free <= {"epsilon"}:
        raise Invalid(f"an update rule may use only epsilon and {name}")
    mine, theirs = total(var(name, t, best), t, *ROUND), total(entry, t, *ROUND)
    expected = total(total(var("p", t, i) * entry, i, *EXPERT), t, *ROUND)
    symbols: dict[Symbol, tuple[tuple[Term, Term], ...]] = dict.fromkeys(("n", "T", "epsilon", "best"), ())
    symbols |= {entry.name: (ROUND, EXPERT), "p/2": (ROUND, EXPERT), "w/2": ((ZERO, T), EXPERT), "W/1": ((ZERO, T),)}
    facts = _counts(n, T) | {
        "epsilon positive": lt(0, epsilon),
        **({} if about == "hedge" else {"epsilon below one": lt(epsilon, 1)}),
        **dict(zip(("best whole", "best least", "best most"), within(best, *EXPERT), strict=True)),
        "best": every(i, *EXPERT, le(theirs, mine) if about == "mwu" else le(mine, theirs)),
        "input least": _each(le(num(least), entry)),
        "input most": _each(le(entry, 1)),
        "start": every(i, *EXPERT, eq(w(0, i), 1)),
        "positive": every(t, 0, T, every(i, *EXPERT, lt(0, w(t, i)))),
        "W": every(t, 0, T, eq(W(t), total(w(t, i), i, *EXPERT))),
        "p": _each(eq(var("p", t, i), w(t - 1, i) / W(t - 1))),
    }
    rules: dict[str, tuple[Term, ...]] = {"update": (_each(eq(w(t, i), w(t - 1, i) * factor(entry))),)}
    if about == "wm":
        mistake, misled = var("mistake", t), total(w(t - 1, i) * entry, i, *EXPERT)
        totals = {"M": total(mistake, t, *ROUND), "m": mine}
        symbols[mistake.name] = (ROUND,)
        facts["input whole"] = _each(integer(entry))
        for part, formula in zip(("whole", "least", "most"), within(mistake, 0, 1), strict=True):
            facts[f"mistake {part}"] = every(t, *ROUND, formula)
        # A tie can go either way, as the outcome is free.
        rules["vote"] = (
            every(t, *ROUND, implies(eq(mistake, 1), le(W(t - 1) / 2, misled))),
            every(t, *ROUND, implies(eq(mistake, 0), le(misled, W(t - 1) / 2))),
        )
    elif about == "mwu":
        totals = {"G": expected, "Gbest": mine, "regret": var("Gbest") - var("G")}
    else:
        totals = {"L": expected, "Lbest": mine, "regret": var("L") - var("Lbest")}
    facts |= {key: eq(var(key), value) for key, value in totals.items()}
    return Theory(symbols | dict.fromkeys(totals, ()), {"t": ROUND, "i": EXPERT}, totals, facts, rules, factor)


def mixed(name: str, index: Term, count: Term) -> tuple[Term, Term]:
    """The family `name` is a probability distribution on 1..count."""
    return every(index, 1, count, le(0, var(name, index))), eq(total(var(name, index), index, 1, count), 1)


def secured(name: str) -> Term:
    return make("least", total(var(name, i) * var("A", i, j), i, *ROW), *COLUMN, name="j")


def conceded(name: str) -> Term:
    return make("greatest", total(var("A", i, j) * var(name, j), j, *COLUMN), *ROW, name="i")


def _game() -> Theory:
    """V_R is the most that a row strategy secures, and x_star secures it. V_C and y_star are the column player's."""
    facts = _counts(rows, columns) | {
        **dict(zip(("x_star sign", "x_star total"), mixed("x_star", i, rows), strict=True)),
        **dict(zip(("y_star sign", "y_star total"), mixed("y_star", j, columns), strict=True)),
        "V_R": eq(V_R, secured("x_star")),
        "V_C": eq(V_C, conceded("y_star")),
        "maxmin": forall("x/1", implies(*mixed("x", i, rows), le(secured("x"), V_R))),
        "minmax": forall("y/1", implies(*mixed("y", j, columns), le(V_C, conceded("y")))),
    }
    symbols: dict[Symbol, tuple[tuple[Term, Term], ...]] = dict.fromkeys(("rows", "columns", "V_R", "V_C"), ())
    symbols |= {"A/2": (ROW, COLUMN), "x_star/1": (ROW,), "y_star/1": (COLUMN,)}
    return Theory(symbols, {"i": ROW, "j": COLUMN}, {"V_R": secured("x_star"), "V_C": conceded("y_star")}, facts)
