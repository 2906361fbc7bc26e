"""Drawing resamples, and summing up their values."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.bootstrap import bootstrap_draws
from learnscope.engine.evaluation.replicates import (
    Failure,
    Replicates,
    Resampler,
    fewest_resamples,
    replicate,
)
from learnscope.engine.runtime.progress import Progress, run_to_end


class Mean:
    """The mean of 0, 1, … 29. It counts the resamples that it is given."""

    resampler, estimates = Resampler(30), np.array([14.5])

    def __init__(self, batch, width=1):
        self.batch, self.estimates, self.seen = batch, np.repeat(self.estimates, width), 0

    def on_resamples(self, draws):
        yield Progress(0, 1)
        self.seen += len(draws)
        return (draws @ np.arange(30.0) / 30)[:, None], np.zeros(len(draws), dtype=int)


def replicates_of(values, estimate=0.0):
    values = np.array(values, dtype=float)
    return Replicates(np.array([estimate]), values[:, None], Failure.UNDEFINED * np.isnan(values))


def test_the_summaries_are_those_of_boot():
    # boot.ci(type = "perc") takes the 25th and 975th of 999 values.
    ranks = replicates_of(np.random.default_rng(1).permutation(999) + 1, estimate=490)
    assert np.ravel(ranks.percentile_interval(0.95)) == pytest.approx([25, 975])
    assert ranks.biases == pytest.approx([10])
    assert ranks.standard_errors == pytest.approx([(999 * 1000 / 12) ** 0.5])


@pytest.mark.parametrize(("level", "count"), [(0.95, 39), (0.9, 19), (0.99, 199)])
def test_an_interval_waits_for_enough_resamples(level, count):
    assert fewest_resamples(level) == count
    assert np.isnan(replicates_of(range(count - 1)).percentile_interval(level)).all()
    ends = replicates_of(range(count)).percentile_interval(level)
    assert np.ravel(ends) == pytest.approx([0, count - 1], abs=1e-9)


def test_failures_are_left_out_until_they_are_too_many():
    some = replicates_of([1, 2, np.nan, 3, 4])
    assert some.standard_errors == pytest.approx([np.std([1, 2, 3, 4], ddof=1)])
    many = replicates_of([*range(70), *[np.nan] * 30])
    assert np.isnan([many.standard_errors, many.biases, *many.percentile_interval(0.9)]).all()


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(1, 40), st.integers(1, 60), st.integers(0, 99))
def test_a_resample_depends_on_its_number_and_the_seed_alone(batch, samples, seed):
    values = run_to_end(replicate(Mean(batch), samples, seed)).values[:, 0]
    alone = [next(bootstrap_draws(30, seed, k)) for k in range(samples)]
    assert values == pytest.approx(np.array(alone) @ np.arange(30) / 30)


def test_a_stopped_run_goes_on_where_it_stopped():
    mean = Mean(10)
    frames = (step for step in replicate(mean, 50, 1) if not isinstance(step, Progress))
    assert [len(next(frames)()) for _frame in range(2)] == [10, 20]
    assert len(run_to_end(replicate(mean, 50, 1))) == mean.seen == 50


def test_groups_are_drawn_whole():
    draws = Resampler(6, np.array([7, 7, 2, 2, 2, 4])).draws(1, slice(0, 30))
    assert (draws[:, [0, 2, 2]] == draws[:, [1, 3, 4]]).all()
    assert (draws[:, [0, 2, 5]].sum(axis=1) == 3).all()


def test_cases_are_drawn_from_cells():
    draws = Resampler(3, counts=np.array([90.0, 0, 10])).draws(1, slice(0, 200))
    assert (draws.sum(axis=1) == 100).all()
    assert draws.mean(axis=0) == pytest.approx([90, 0, 10], abs=1)


def test_limits_are_named():
    with pytest.raises(InputError, match="two groups"):
        Resampler(3, np.zeros(3, dtype=int))
    with pytest.raises(InputError, match="at most 5,000 resamples"):
        next(replicate(Mean(1, width=2_000), 5_001, 1))
