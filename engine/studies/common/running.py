"""Runs that can be stopped at any moment, however large the data or slow the model."""

import sys
import time
from collections.abc import Generator
from functools import partial

from learnscope.engine.data.source import Source
from learnscope.engine.models.base import Model
from learnscope.engine.results.result import Result
from learnscope.engine.runtime.progress import Draft, Progress, Run
from learnscope.engine.runtime.threads import aside

# Below this no step is long, and a drag should not wait for a change of threads.
_LIGHT_CELLS = 24_000
_SECONDS_BETWEEN_DRAFTS = 0.04


def is_heavy(
    data: Source, model: Model | None = None, splits: bool = False, more_columns: int = 0
) -> bool:
    """A run that `splits` the rows may have to load scikit-learn, which takes a second."""
    if (model and model.is_slow) or (splits and "sklearn.model_selection" not in sys.modules):
        return True
    rows, columns = data.shape()
    # A row costs about ten cells, even if it has but one.
    return rows * (columns + more_columns + 10) > _LIGHT_CELLS


def stoppable(run: Run, heavy: bool) -> Run:
    return aside(_with_drafts_built(run)) if heavy else run


def _with_drafts_built(run: Run) -> Generator[Progress | Draft, None, None]:
    """A draft can be slow too. So the last comes ready, as do others once someone has looked."""
    looked_at: list[Draft] = []

    def look(draft: Draft) -> Result:
        looked_at[:] = [draft]
        return draft()

    def built(draft: Draft) -> Draft:
        result = draft()
        return lambda: result

    due, is_new = 0.0, False
    for step in run:
        if not isinstance(step, Progress):
            draft, is_new = step, True
            continue
        if is_new and (start := time.perf_counter()) >= due:
            ready = built(draft) if looked_at else partial(look, draft)
            due = start + max(_SECONDS_BETWEEN_DRAFTS, 5 * (time.perf_counter() - start))
            is_new = False
            yield ready
        yield step
    yield built(draft)
