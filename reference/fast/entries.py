"""A run's costs, payoffs or advice. An array may fill most of the memory, so it is never copied whole."""

from collections.abc import Callable, Iterator
from decimal import MAX_PREC, Decimal, localcontext
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from ..errors import BadInput
from ..numbers import brief, exact
from ..tables import Array, Table, rectangle, short_decimals

#: Told how many rounds are done, and how many there are.
Progress: TypeAlias = Callable[[int, int], None]

#: A block of floats that stays in the processor's cache.
BLOCK_CELLS = 2**16
#: The largest relative error of one operation on floats.
ROUNDING = Fraction(1, 2**53)
_BITS_OF_ONE = np.float64(1).view(np.uint64)


class BadEntry(BadInput):
    """An entry out of range. A file's reader turns its place into a line."""

    def __init__(self, fault: str, row: int, column: int) -> None:
        super().__init__(f"round {row + 1}, column {column + 1}: {fault}")
        self.fault, self.row, self.column = fault, row, column


class Entries:
    """Integers over a denominator, or else floats, each of which stands for the decimal that it prints as."""

    def __init__(self, rows: object) -> None:
        cells = rows.numerators if isinstance(rows, Table) else rectangle(rows, "round")
        self.floating = cells.dtype in (np.float32, np.float64)
        table = None if self.floating else Table.of(rows if isinstance(rows, Table) else cells, "round")
        self.cells, self.denominator = (table.numerators, table.denominator) if table else (cells, 1)
        self.rounds, self.experts = map(int, cells.shape)

    def table(self) -> Table:
        return Table.of(self.cells, "round") if self.floating else Table(self.cells, self.denominator)

    def blocks(self, progress: Progress | None = None, longest: int = BLOCK_CELLS) -> Iterator[tuple[int, Array]]:
        length = max(min(BLOCK_CELLS // self.experts, longest), 1)
        for start in range(0, self.rounds, length):
            yield start, self.cells[start : start + length]
            if progress:
                progress(min(start + length, self.rounds), self.rounds)

    def require(self, start: int, allowed: Array, rule: str) -> None:
        """Name the first entry of a block that is not allowed."""
        if not allowed.all():
            row, column = map(int, np.argwhere(~allowed)[0])
            cell = self.cells[start + row, column]
            shown = str(cell) if self.floating else brief(Fraction(int(cell), self.denominator), both=True)
            raise BadEntry(f"{rule}, not {shown}", start + row, column)

    def require_range(self, start: int, block: Array, least: int, name: str) -> None:
        low, high = least * self.denominator, self.denominator
        # Floats from 0 to 1 are in the order of their bits, and all others come later: one pass does for two.
        if least == 0 and block.dtype == np.float64 and block.view(np.uint64).max() <= _BITS_OF_ONE:
            return
        if not (block.min() >= low and block.max() <= high):
            self.require(start, (block >= low) & (block <= high), f"a {name} must be between {least} and 1")

    def floats(self, block: Array) -> Array:
        """Each entry after three roundings at most, or 2^-1074 from it if it is tiny."""
        if block.dtype == np.float32:
            short = short_decimals(block)
            return short.numerators / short.denominator if short else block.astype(str).astype(float)
        if self.denominator == 1:
            return np.ascontiguousarray(block, float)
        return np.ascontiguousarray(
            (block if self.denominator < 2**63 else block.astype(object)) / self.denominator, float
        )

    def exactly(self, row: Array) -> list[Fraction]:
        return [exact(cell) if self.floating else Fraction(int(cell), self.denominator) for cell in row]

    def checked_estimates(self, least: int, name: str) -> Array:
        """Each expert's total as a sum of `floats`, once every entry is seen to be in range."""
        estimates = np.zeros(self.experts)
        for start, block in self.blocks():
            self.require_range(start, block, least, name)
            estimates += self.floats(block).sum(axis=0)
        return estimates

    def best(self, estimates: Array, maximises: bool) -> tuple[int, Fraction]:
        """The first best expert and its exact total, given every total as a sum of `floats`."""
        merits = estimates if maximises else -estimates
        margin = float(4 * self.rounds * (self.rounds + 3) * ROUNDING)
        close = np.flatnonzero(merits >= merits.max() - margin)
        totals = self.totals(close)
        best = max(totals) if maximises else min(totals)
        return int(close[totals.index(best)]), best

    def totals(self, experts: Array) -> list[Fraction]:
        sums = np.zeros(len(experts), object)
        length = max(8 * BLOCK_CELLS // len(experts), 1)
        for start in range(0, self.rounds, length):
            block = self.cells[start : start + length, experts]
            table = short_decimals(block) if self.floating else Table(block, self.denominator)
            if table is None:
                sums += [_printed_sum(column) for column in block.T]
            else:
                added = table.numerators.sum(axis=0, dtype=np.int64 if table.denominator * length < 2**63 else object)
                sums += [Fraction(int(total), table.denominator) for total in added]
        return list(sums)


def _printed_sum(column: Array) -> Fraction:
    with localcontext(prec=MAX_PREC):
        return exact(sum(map(Decimal, map(str, column.tolist() if column.dtype == np.float64 else column))))
