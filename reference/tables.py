"""A table of exact numbers, held as integers over one denominator: a million Fractions would take seconds to build."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from math import lcm
from typing import Any, TypeAlias

import numpy as np

from .errors import BadInput
from .numbers import exact_ratio

Array: TypeAlias = np.ndarray[Any, Any]

#: The length of the longest entry, or of the common denominator, times the number of entries.
MOST_BITS = 8_000_000_000
LONGEST_DENOMINATOR = 400_000


@dataclass(frozen=True, eq=False)
class Table:
    """
    >>> table = Table.of([["1/2", 0.1], [1, 0]])
    >>> table.numerators.tolist(), table.denominator
    ([[5, 1], [10, 0]], 10)
    """

    #: Of a machine integer type, or of Python integers.
    numerators: Array
    denominator: int = 1

    @classmethod
    def of(cls, rows: object, unit: str = "row") -> "Table":
        """Read lists or an array. `unit` is what a message calls a row."""
        if isinstance(rows, Table):
            return rows
        cells = rectangle(rows, unit)
        if cells.dtype.kind in "biu":
            return cls(cells.view(np.uint8) if cells.dtype.kind == "b" else cells)
        return (cells.dtype in (np.float32, np.float64) and short_decimals(cells)) or _any_numbers(cells, unit)

    @property
    def shape(self) -> tuple[int, int]:
        return self.numerators.shape[0], self.numerators.shape[1]

    def fractions(self) -> list[list[Fraction]]:
        return [[Fraction(entry, self.denominator) for entry in row] for row in self.numerators.tolist()]


def rectangle(rows: Any, unit: str = "row") -> Array:
    """The cells as a matrix, with at least one row and one column, and no number rounded."""
    if isinstance(rows, np.ndarray) and np.any(getattr(rows, "mask", False)):
        raise BadInput("the table has masked entries")
    cells = np.asarray(rows) if hasattr(rows, "__array__") else _from_lists(rows, unit)
    if cells.ndim != 2:
        raise BadInput(f"a table has two dimensions, but this array has the shape {cells.shape}")
    if not cells.size:
        raise BadInput("the table is empty")
    return cells


def integers(values: list[int]) -> Array:
    try:
        return np.array(values, dtype=np.int64)
    except OverflowError:
        return np.array(values, dtype=object)


def _from_lists(rows: Any, unit: str) -> Array:
    def listed(items: Any) -> list[Any]:
        if not isinstance(items, Iterable) or isinstance(items, str | bytes | Mapping | set):
            raise BadInput(f"a table is a list of {unit}s, each a list of numbers, but there is {items!r:.40}")
        return list(items)

    table = [listed(row) for row in listed(rows)]
    for number, row in enumerate(table, 1):
        if len(row) != len(table[0]):
            raise BadInput(f"{unit} {number} has {len(row)} entries, but {unit} 1 has {len(table[0])}")
    flat = list(chain.from_iterable(table))
    kinds = set(map(type, flat))
    # Left to itself, numpy would round a long integer that stands beside a float.
    cells = integers(flat) if kinds <= {int, bool} else np.fromiter(flat, float if kinds == {float} else object)
    return cells.reshape(len(table), len(table[0]) if table else 0)


def short_decimals(cells: Array) -> Table | None:
    """A table of floats, if each prints with so few digits that no other such decimal rounds to it."""
    digits, largest = np.finfo(cells.dtype).precision, max(float(cells.max()), -float(cells.min()))
    for scale in (10**places for places in range(digits + 1)):
        if not largest * scale < 10**digits:
            break
        if all((np.rint(part * scale) / scale == part).all() for part in (cells[0], cells)):
            return Table(np.rint(cells * scale).astype(np.int64), scale)
    return None


def from_ratios(numbers: Iterable[tuple[int, int]], cells: int) -> tuple[Array, int]:
    """Numerators over the least common denominator, for a table that will have so many cells."""
    ratios, most = [], MOST_BITS // cells
    for ratio in numbers:
        if ratio[0].bit_length() > most or ratio[1].bit_length() > most:
            raise BadInput(f"in a table of {cells:,} cells, an entry may have {most * 3 // 10:,} digits at most")
        ratios.append(ratio)
    denominators, common = {denominator for _, denominator in ratios}, 1
    for denominator in denominators:
        common = lcm(common, denominator)
        if common.bit_length() > min(most, LONGEST_DENOMINATOR):
            raise BadInput("the entries have too long a common denominator; round them to fewer digits")
    factors = {denominator: common // denominator for denominator in denominators}
    return integers([numerator * factors[denominator] for numerator, denominator in ratios]), common


def _any_numbers(cells: Array, unit: str) -> Table:
    def ratios() -> Iterator[tuple[int, int]]:
        for position, cell in enumerate(cells.ravel().tolist() if cells.dtype == np.float64 else cells.ravel()):
            try:
                yield exact_ratio(cell)
            except BadInput as error:
                row, column = divmod(position, cells.shape[1])
                raise BadInput(f"{unit} {row + 1}, column {column + 1}: {error.cause}") from None

    numerators, denominator = from_ratios(ratios(), cells.size)
    return Table(numerators.reshape(cells.shape), denominator)
