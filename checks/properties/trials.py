"""Running hypothesis as part of the product: seeded, silent, and leaving no files."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from unittest.mock import patch

import hypothesis
from hypothesis import strategies as st
from hypothesis.internal.conjecture.providers import HypothesisProvider

from ..independent import SEED

Case = TypeVar("Case")


class Enough(BaseException):
    """Ends the trials at once. hypothesis would take an Exception for a failure."""


class _Failure(Exception):
    pass


def try_out(cases: st.SearchStrategy[Case], holds: Callable[[Case], bool], count: int) -> None:
    """Call `holds` on generated cases. After a failure come simpler and simpler ones: the last to fail is simplest."""

    @hypothesis.seed(SEED)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
        report_multiple_bugs=False,
        print_blob=False,
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(cases)
    def trial(case: Case) -> None:
        if not holds(case):
            raise _Failure

    # hypothesis mixes in constants from whichever modules are loaded, and caches them in the working directory.
    with (
        patch.object(HypothesisProvider, "_maybe_draw_constant", lambda *_, **__: None, create=True),
        suppress(_Failure, Enough, hypothesis.errors.Unsatisfiable),
    ):
        trial()
