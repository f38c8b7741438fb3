"""Why a certificate is refused, and the bound on the work that it may ask for."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Invalid(Exception):
    """The certificate does not establish its statement."""


class Unsettled(Invalid):
    """A number could not be enclosed tightly enough to decide a comparison."""


class Exhausted(Invalid):
    """The work allowed has been used up."""


class _Meter(threading.local):
    spent = 0
    limit: int | None = None


meter = _Meter()


def spend(units: int) -> None:
    meter.spent += units
    if meter.limit is not None and meter.spent > meter.limit:
        raise Exhausted("it asks for more work than is allowed")


def spend_on_numbers(bits: int, how_many: int = 1) -> None:
    """Dividing or printing a long number takes quadratic time."""
    if bits >> 10:
        spend(how_many * (bits >> 10) ** 2)


@contextmanager
def budget(units: int) -> Iterator[None]:
    """Allow this much more work, within any budget that is already running."""
    outer = meter.limit
    meter.limit = meter.spent + units if outer is None else min(outer, meter.spent + units)
    try:
        yield
    finally:
        meter.limit = outer
