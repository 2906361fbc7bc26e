"""The bootstrap of a typed statistic."""

import numpy as np
import pytest

from learnscope.engine.core.errors import InputError
from learnscope.engine.data import edits
from learnscope.engine.evaluation.replicates import Resampler
from tests.support import column, mark, project, result_of, run, table, table_of

WEIGHT = "(var(Y) - cov(X, Y)) / (var(X) + var(Y) - 2*cov(X, Y))"
X, Y = np.random.default_rng(2).gamma(2, size=(2, 40))


def statistic(text, source=None, **changes):
    source = source or table_of(x=X, y=Y, g=[*"ab"] * 20)
    changes = {"view": "statistic", "statistic": text, "samples": 40} | changes
    return project("resampling", source=source, **changes)


def outcome(*arguments, **changes):
    return result_of(statistic(*arguments, **changes)).json()


def resamples(rows=40, groups=None):
    draws = Resampler(rows, groups).draws(1, slice(0, 40))
    return [np.repeat(np.arange(rows), each) for each in draws]


def test_the_books_portfolio():
    values = run("resampling", data="portfolio", view="statistic", statistic=WEIGHT)["values"]
    assert values["resamples"] == 1_000
    assert values["estimate"] == pytest.approx(0.5758321)
    assert values["standard_error"] == pytest.approx(0.091, rel=0.07)


@pytest.mark.parametrize(
    ("text", "peer"),
    [
        ("median(x)", lambda r: np.median(X[r])),
        ("quantile(log(y), 0.1)", lambda r: np.quantile(np.log(Y[r]), 0.1)),
        ("cor(x, y)", lambda r: np.corrcoef(X[r], Y[r])[0, 1]),
        ("mean(x > mean(x))", lambda r: np.mean(X[r] > X[r].mean())),
        ("mean(ifelse(g == 'a', x, NA))", lambda r: X[r[r % 2 == 0]].mean()),
    ],
)
def test_each_resample_has_the_value_that_numpy_gives(text, peer):
    result = outcome(text)
    assert result["values"]["estimate"] == pytest.approx(peer(np.arange(40)))
    assert column(result["tables"]["resamples"], "value") == pytest.approx(
        [*map(peer, resamples())]
    )


def test_the_three_intervals():
    result = outcome("mean(x)", samples=39)
    means = np.array([X[rows].mean() for rows in resamples()[:39]])
    twice, margin = 2 * X.mean(), 1.959964 * means.std(ddof=1)
    lows, highs = (column(result["tables"]["intervals"], end) for end in ("low", "high"))
    assert lows == pytest.approx([means.min(), twice - means.max(), twice - means.mean() - margin])
    assert highs == pytest.approx([means.max(), twice - means.min(), twice - means.mean() + margin])


def test_a_single_column_needs_no_model_and_no_typing():
    start = statistic("", table_of(height=X))
    values, states = result_of(start).json()["values"], start.control_states()
    assert (values["statistic"], values["estimate"]) == ("mean(height)", pytest.approx(X.mean()))
    assert all(states[key].hidden for key in ("model", "model.k", "target", "method"))


def test_groups_and_filters_apply():
    groups = np.arange(40) // 2
    result = outcome("mean(x)", table_of(x=X, g=groups), data__group="g", data__where="g < 15")
    means = [X[rows].mean() for rows in resamples(30, groups[:30])]
    assert column(result["tables"]["resamples"], "value") == pytest.approx(means)


def test_undefined_resamples_are_counted_and_left_out():
    result = outcome("1 / sum(x > 0)", table_of(x=[1, 1] + [0] * 38))
    counts = np.array([np.count_nonzero(rows < 2) for rows in resamples()])
    assert result["values"]["failed"] == np.count_nonzero(counts == 0) > 0
    assert result["values"]["standard_error"] == pytest.approx(
        np.std(1 / counts[counts > 0], ddof=1)
    )
    assert "the statistic is undefined" in result["notes"][0]


def test_a_date_stays_a_date():
    days = table("day\n" + "\n".join(f"2024-03-{k:02}" for k in range(1, 30)))
    result = outcome("median(day)", days)
    assert result["values"]["estimate"] == "2024-03-15"
    assert result["tables"]["intervals"][0]["low"].startswith("2024-03-")


@pytest.mark.parametrize(
    ("text", "changes", "words"),
    [
        ("max(x)", {}, "unreliable for a minimum or a maximum"),
        ("mean(x > 0)", {}, "the same value"),
        ("mean(x)", {"data.time": "y"}, "ignores the time"),
        ("mean(z)", {"data.derived": "z = x / sd(x)"}, "keep the summaries"),
        ("mean(z)", {"data.derived": "z = ifelse(x > 1, x, NA)"}, "leaves out its missing values"),
    ],
)
def test_what_could_mislead_is_said(text, changes, words):
    assert any(words in note for note in outcome(text, **changes)["notes"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("mean(xx)", "no column “xx”"),
        ("maen(x)", "no function “maen”"),
        ("x + 1", "a value in each row"),
        ("1 + 1", "needs a column"),
        ("quantile(x, c(0.1, 0.9))", "one number"),
        ("mean(g)", "this is text"),
        ("mean(x) / 0", "undefined"),
        ("cor(x, row())", "no order"),
        ("(" * 200 + "x", "nested"),
    ],
)
def test_a_mistake_is_named_at_its_field(text, words):
    with pytest.raises(InputError, match=words) as refusal:
        outcome(text)
    assert refusal.value.field == "statistic"


def test_the_statistic_follows_its_columns():
    start = statistic("cor(x, y) + mean(x)")
    renamed = start.changed(edits.rename_column(start.data, name="x", new_name="x one"))
    assert renamed.study.statistic == "cor(`x one`, y) + mean(`x one`)"
    assert start.changed({"data": "iris"}).study.statistic == ""


def test_the_bars_of_a_share_form_no_comb():
    shares = statistic("mean(x)", table_of(x=[0, 1] * 200), samples=400)
    bars = mark(result_of(shares).plot("bootstrap"), "resamples")
    steps = np.diff(bars.left) * 400
    assert steps == pytest.approx(np.round(steps))
    assert bars.top.sum() == 400
