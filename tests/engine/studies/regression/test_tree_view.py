import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnscope.engine.data.rows import Predictor, Rows
from learnscope.engine.export.numbers import plot_table
from learnscope.engine.models.trees.model import Tree
from learnscope.engine.results.result import Press
from learnscope.engine.studies.regression.tree_layout import layout_around
from tests.support import column, mark, project, result_of, table_of

ID3 = {"data": "buys_computer", "model__criterion": "gain", "model__splits": "multiway"}


def tree_view(source=None, **changes):
    return project("regression", None, source, model="tree", view="tree", **changes)


def boxes(plot):
    """Each box's heading, with the rest of its text and a press on it."""
    text = mark(plot, "text")
    centres = zip((text.left + text.right) / 2, (text.bottom + text.top) / 2, strict=True)
    return {
        text.text_of(k)[0]: (" | ".join(text.text_of(k)[1:]).replace("\xa0", " "), Press(*at, 0, 0))
        for k, at in enumerate(centres)
    }


def worked(view):
    return dict(plot_table(result_of(view.changed({"working": True})).plot("split")).rows())


def entropy(*counts):
    return -sum(count / sum(counts) * math.log2(count / sum(counts)) for count in counts)


def test_a_box_has_its_counts_and_its_impurity():
    plot = result_of(tree_view(**ID3)).plot("tree")
    drawn = boxes(plot)
    assert drawn["All rows"][0] == "yes, n = 14 | 5 / 9, Entropy 0.940"
    assert drawn["age = youth"][0] == "no, n = 5 | 3 / 2, Entropy 0.971"
    assert len(drawn) == 8
    assert "no / yes" in plot.caption
    told = plot.tooltip(drawn["student = yes"][1]).splitlines()
    assert (told[0], told[-1]) == ("age = youth and student = yes", "yes: 2")


def test_a_picked_node_gives_its_own_candidates():
    start = tree_view(**ID3, candidate="income")
    plot = result_of(start).plot("tree")
    press = boxes(plot)["age = youth"][1]
    picked = start.changed(plot.grab(press)(press))
    table = result_of(picked).table("candidates")
    gains = column(result_of(picked).json()["tables"]["candidates"], "gain")
    before = entropy(3, 2)
    assert gains[0] is None
    assert gains[1:] == pytest.approx([before - 0.4, before, before - 0.6 * entropy(2, 1) - 0.4])
    assert (table.remarks[0], table.columns[1].best) == ("cannot split", [2])
    assert worked(picked)["Gain"] == pytest.approx(before)
    asked = picked.changed(table.row_actions[1]["Work it out"])
    assert asked.study.node == picked.study.node
    assert worked(asked)["Gain"] == pytest.approx(before - 0.4)


def test_gain_ratio_and_gini_are_worked_out_from_the_counts():
    after = (4 * entropy(2, 2) + 4 * entropy(1, 3) + 6 * entropy(2, 4)) / 14
    got = worked(tree_view(**ID3, candidate="income"))
    assert got["Info after"] == pytest.approx(after)
    assert got["Gain ratio"] == pytest.approx((entropy(5, 9) - after) / entropy(4, 4, 6))
    got = worked(tree_view(data="buys_computer", candidate="income"))
    assert got["Gini(D)"] == pytest.approx(1 - (25 + 81) / 196)
    assert got["Gini after"] == pytest.approx(4 / 14 * 0.5 + 10 / 14 * 0.42)


def test_a_factor_is_named_and_shaded_by_its_sets_of_levels():
    data = table_of(g=list("aabbccdd"), x=[0] * 7 + [1], y=[1, 2, 11, 12, 2, 1, 12, 11])
    view = tree_view(data, model__depth=1)
    result = result_of(view)
    assert column(result.json()["tables"]["leaves"], "rule") == ["g ∈ {a, c}", "g ∈ {b, d}"]
    shaded = mark(result.plot("regions"), "values")
    assert (shaded.left + 0.5).tolist() == [0, 2, 1, 3]
    sums = {"RSS(D)": 202, "RSS(D₁)": 1, "RSS(D₂)": 1, "RSS after": 2, "Decrease": 200}
    assert worked(view) == pytest.approx(sums)


def test_the_rules_of_the_leaves_share_out_every_level_once():
    names = [f"L{k:02}" for k in range(20)]
    data = table_of(g=names * 2, y=[2.0**k + 0.5 for k in range(20)] * 2)
    claimed = []
    for leaf in result_of(tree_view(data, model__depth=3)).json()["tables"]["leaves"]:
        _name, sign, listed = leaf["rule"].split(" ", 2)
        levels = {*listed.strip("{}").split(", ")}
        levels = levels if sign in "=∈" else {*names} - levels
        assert leaf["rows"] == 2 * len(levels)
        claimed += levels
    assert sorted(claimed) == names


def test_a_pruned_tree_lists_the_trees_that_it_was_chosen_from():
    view = tree_view(table_of(x=range(4), y=[0.5, 2.5, 10.5, 14.5]), model__leaves=3)
    table = result_of(view).table("pruning")
    expected = [(1, 131, 121), (2, 10, 8), (3, 2, 2), (4, 0, 0)]
    np.testing.assert_allclose(list(table.rows()), expected, atol=1e-9)
    assert table.default_row == 2
    assert len(result_of(view.changed(table.row_actions[1]["Prune to this"])).table("leaves")) == 2


@pytest.mark.parametrize("y", [["a", "b", "a", "b"], [1.5, 2.5, 3.5, 4.5]])
def test_a_tree_that_cannot_split_says_so(y):
    plot = result_of(tree_view(table_of(x=[1] * 4, y=y), working=True)).plot("split")
    assert "cannot split" in plot.caption
    assert len(plot.marks) == 1


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(2, 30), st.sampled_from(["binary", "multiway"]))
def test_boxes_never_overlap_and_the_chosen_one_is_at_full_size(seed, levels, splits):
    random = np.random.default_rng(seed)
    rows = int(random.integers(2, 300))
    x = np.column_stack([random.random(rows), np.eye(levels)[random.integers(levels, size=rows)]])
    predictors = (Predictor("x"), Predictor("g", tuple(map(str, range(levels)))))
    tree = (
        Tree(depth=None, splits=splits)
        .fit(Rows(x, random.random(rows), predictors=predictors))
        .tree
    )
    path = [int(random.integers(len(tree.left)))]
    while path[0]:
        path.insert(0, int(tree.parent[path[0]]))
    layout = layout_around(tree, path)
    left, right, bottom, top = layout.edges
    meet = (left < right[:, None]) & (bottom < top[:, None])
    assert (meet & meet.T).sum() == len(left)
    assert 0 <= left.min() < right.max() <= layout.columns
    assert 0 <= bottom.min() < top.max() <= 1
    assert (layout.nodes[layout.parents[1:]] == tree.parent[layout.nodes[1:]]).all()
    is_among_many = tree.children[tree.parent[path[-1]]] > 12 and len(path) > 1
    assert layout.is_full_size[layout.nodes == path[-1]].item() or is_among_many


def test_a_report_draws_every_node_at_full_size_on_some_page():
    data = table_of(x=range(32), y=np.arange(32) + 0.5)
    pages = result_of(tree_view(data, model__depth=5)).plot("tree").in_full()
    assert [page.key for page in pages] == ["tree", *(f"tree-{n}" for n in range(2, 10))]
    assert pages[1].title.endswith("x ≤ 3.5")
    widths = [mark(page, "text").right - mark(page, "text").left for page in pages]
    assert sum((each > 0.9).sum() for each in widths) == 63 + 8


def test_a_higher_gain_ratio_that_is_passed_over_says_why():
    y = "c" + "a" * 8 + "b" * 9 + "a" * 2
    source = table_of(lone=[1] + [0] * 19, half=[0] * 11 + [1] * 9, y=y)
    view = tree_view(source, target="y", model__criterion="gain-ratio")
    assert result_of(view).table("candidates").remarks == ["gain below the average", ""]
