import math

import numpy as np
import pytest

from learnscope.engine.core.errors import InputError
from learnscope.engine.results.marks import Line
from tests.support import column, project, result_of, run, table_of

# The first stump cuts at 2.5, and gets rows 7, 8 and 9 wrong.
TEN = table_of(x=range(10), y=list("aaabbbaaab"))


def weights(data, **changes):
    return run("ensembles", None, data, model="adaboost", holdout=0, view="weights", **changes)


def test_two_rounds_agree_with_arithmetic():
    first, second = (weights(TEN, shown=number) for number in (1, 2))
    rows, wrong = first["tables"]["weights"], np.isin(range(1, 11), [7, 8, 9])
    assert column(rows, "row") == list(range(1, 11))
    assert column(rows, "verdict") == np.where(wrong, "wrong", "right").tolist()
    assert column(rows, "before") == pytest.approx([0.1] * 10)
    assert column(rows, "multiplied") == pytest.approx(np.where(wrong, 0.7 / 3, 0.1))
    assert column(rows, "after") == pytest.approx(np.where(wrong, 1 / 6, 1 / 14))
    assert first["values"]["round_weight"] == pytest.approx(math.log(7 / 3))
    assert column(second["tables"]["weights"], "before") == pytest.approx(column(rows, "after"))
    assert second["values"]["round_error"] == pytest.approx(3 / 14)


@pytest.mark.parametrize("by", ["reweighting", "resampling"])
def test_the_working_gives_the_errors_and_votes_that_the_fit_used(by):
    start = project("ensembles", data="iris", model="adaboost", model__members=6, model__by=by)
    start = start.changed({"label_noise": 0.1})
    for member in result_of(start).json()["tables"]["members"]:
        got = result_of(start.changed({"view": "weights", "shown": member["member"]})).json()
        assert got["values"]["round_error"] == pytest.approx(member["error"])
        assert got["values"]["round_weight"] == pytest.approx(member["weight"])
        assert sum(column(got["tables"]["weights"], "after")) == pytest.approx(1)


@pytest.mark.parametrize(
    ("x", "reason"), [([1, 2, 3, 4], "no mistakes"), ([1, 2, 1, 2], "no better than chance")]
)
def test_a_round_that_ends_the_boosting_has_no_weights_after_it(x, reason):
    data = table_of(x=x, y=list("aabb"))
    result = result_of(
        project("ensembles", None, data, model="adaboost", holdout=0, view="weights")
    )
    assert reason in result.plot("round").caption
    assert [each.key for each in result.table("weights").columns][-1] == "before"
    assert result.json()["values"]["round_weight"] is None


def test_only_adaboost_has_row_weights():
    with pytest.raises(InputError, match="not available"):
        run("ensembles", view="weights")


def test_many_classes_share_one_grey_line_at_the_probe():
    random = np.random.default_rng(0)
    data = table_of(
        u=random.random(200), v=random.random(200), y=[f"c{k % 20}" for k in range(200)]
    )
    changes = {"model__members": 30, "model__base__depth": 1, "model": "gradient-boosting"}
    result = result_of(project("ensembles", None, data, **changes))
    named = [each.label for each in result.plot("votes").marks if isinstance(each, Line)]
    assert len(named) == 8
    assert {"Other classes", result.json()["values"]["prediction"]} <= {*named}
