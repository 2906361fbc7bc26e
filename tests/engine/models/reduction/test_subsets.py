"""The three searches against trying every subset, and their limits."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.reduction import branch_and_bound, subsets
from learnscope.engine.models.reduction.models import SEARCHES, Subset
from learnscope.engine.runtime.progress import run_to_end


def drawn(seed, rows, columns, aliased=False):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns)) @ random.normal(size=(columns, columns))
    if aliased:
        x[:, -1], x[:, 1] = x[:, 0] - 2 * x[:, 2], 7
    return Rows(x, x @ random.normal(size=columns) + 3 * random.normal(size=rows))


def rss(rows, subset):
    x = np.column_stack([np.ones(len(rows)), rows.x[:, list(subset)]])
    return np.sum((rows.y - x @ np.linalg.lstsq(x, rows.y, 1e-10)[0]) ** 2)


def equally_useful(columns):
    """The hardest case for the bounds: all subsets of a size fit about equally well."""
    random = np.random.default_rng(0)
    x = random.normal(size=(300, columns)) + 2 * random.normal(size=(300, 1))
    return Rows(x, x.sum(axis=1) + random.normal(size=300))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.sampled_from([5, 9, 40]), st.integers(4, 8), st.booleans())
def test_the_best_subsets_are_those_found_by_trying_all(seed, count, columns, aliased):
    rows = drawn(seed, count, columns, aliased)
    path = Subset().fit(rows).path
    sizes = range(min(count - 1, columns - 2 * aliased) + 1)
    least = [min(rss(rows, each) for each in combinations(range(columns), k)) for k in sizes]
    assert_allclose(path.rss, least, atol=1e-9 * least[0])
    assert path.chosen.sum(axis=1).tolist() == list(sizes)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.booleans())
def test_each_step_of_a_stepwise_search_is_the_best_single_change(seed, aliased):
    rows = drawn(seed, 30, 7, aliased)
    forward, backward = (Subset(search=way).fit(rows).path for way in ("forward", "backward"))
    for size, chosen in enumerate(forward.chosen[:-1]):
        kept = np.flatnonzero(chosen)
        least = min(rss(rows, {*kept, column}) for column in range(7))
        assert forward.rss[size + 1] == pytest.approx(least)
    for size, chosen in enumerate(backward.chosen[1:]):
        kept = np.flatnonzero(chosen)
        least = min(rss(rows, {*kept} - {column}) for column in kept)
        assert backward.rss[size] == pytest.approx(least)


@pytest.mark.parametrize("search", SEARCHES)
def test_units_origins_and_the_order_of_rows_change_nothing(search):
    rows, model = drawn(1, 40, 6), Subset(search=search)
    moved = Rows((rows.x[::-1] + 1e5) * 10.0 ** np.arange(-15, 15, 5), 1e-20 * rows.y[::-1])
    assert (model.fit(rows).path.chosen == model.fit(moved).path.chosen).all()


@pytest.mark.parametrize("search", SEARCHES)
def test_with_nothing_to_explain_or_to_explain_it_by_the_fit_is_the_mean(search):
    rows, model = drawn(1, 20, 3), Subset(search=search)
    for flat in Rows(rows.x, np.full(20, 4.0)), Rows(np.ones((20, 2)), rows.y):
        fit = model.fit(flat)
        assert_allclose(fit.predict(flat.x, [0, 3]).values, flat.y.mean())
    assert "stops at 0" in fit.warnings(3)[0]


def test_only_forward_selection_takes_many_more_columns_than_rows():
    x = np.random.default_rng(0).normal(size=(30, 300))
    rows = Rows(x, 5 * x[:, 17] - 3 * x[:, 250])
    path = Subset(search="forward").fit(rows).path
    assert np.flatnonzero(path.chosen[2]).tolist() == [17, 250]
    with pytest.raises(InputError, match=r"Too many subsets: 300 columns .* at most 50"):
        Subset().fit(rows)
    with pytest.raises(InputError, match="all 300 columns, so it needs more training rows than 30"):
        Subset(search="backward").fit(rows)


def test_a_long_search_can_be_stopped_and_is_made_once():
    rows = equally_useful(22)
    assert len(list(Subset(size=2).fitting(rows))) > 10
    assert not list(Subset(size=9).fitting(rows))


def test_a_search_too_long_for_all_sizes_stops_at_the_size_asked_for_or_is_refused(monkeypatch):
    rows = equally_useful(20)
    whole = Subset().fit(rows).path
    monkeypatch.setattr(subsets, "_NODES_FOR_ALL_SIZES", branch_and_bound._NODES_AT_ONCE)
    monkeypatch.setattr(subsets, "_MOST_NODES", branch_and_bound._NODES_AT_ONCE)
    short = run_to_end(Subset(size=3).fitting(rows)).path
    assert (short.is_cut_short, whole.is_cut_short) == (True, False)
    assert (short.chosen == whole.chosen[:4]).all()
    with pytest.raises(InputError, match="Too many subsets of size 10"):
        Subset(size=10).fit(rows)
