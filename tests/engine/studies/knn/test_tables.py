import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from learnscope.engine.core.errors import InputError
from learnscope.engine.results.result import Press
from tests.support import column, mark, project, result_of, run, table


@pytest.mark.usefixtures("fine_maps")
def test_wine_equals_a_scikit_learn_pipeline_scaled_on_the_training_rows():
    x, y = load_wine(return_X_y=True)
    train_x, test_x, train_y, test_y = train_test_split(
        x, y, test_size=1 / 3, random_state=1, stratify=y
    )
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(7, weights="distance")).fit(
        train_x, train_y
    )
    query = [str(value) for value in x[70] * 1.05]
    result = result_of(
        project(
            "knn",
            data="wine",
            model__k=7,
            model__weights="distance",
            query=query,
            x="hue",
            y="proline",
        )
    )
    got, regions = result.json(), mark(result.plots[0], "regions")
    assert got["values"]["test_error"] == pytest.approx(1 - peer.score(test_x, test_y))
    assert column(got["tables"]["vote"], "share") == pytest.approx(
        peer.predict_proba([x[70] * 1.05])[0]
    )
    line = np.tile(x[70] * 1.05, (len(regions.x), 1))
    line[:, 10], line[:, 12] = regions.x, regions.y[100]
    np.testing.assert_array_equal(regions.winner[100], peer.predict(line))
    assert f"Held fixed: alcohol = {x[70, 0] * 1.05:.4g}" in result.plots[0].caption


def test_a_small_table_opens_as_an_exercise_by_hand():
    start = project("knn", None, table("x1,x2,y\n7,7,bad\n7,4,bad\n3,4,good\n1,4,good\n"))
    assert (start.study.holdout, start.study.model.k) == (0, 3)
    assert result_of(start).table("neighbours").title == "Standardised distances"
    result = result_of(start.changed({"model.standardize": False, "query": "3,7"}))
    rows = result.json()["tables"]["neighbours"]
    assert result.table("neighbours").title == "Raw distances"
    assert column(rows, "row") == [3, 4, 1]
    assert column(rows, "distance") == pytest.approx([3, 13**0.5, 4])


@pytest.mark.parametrize(
    ("rows", "changes", "shares", "prediction"),
    [
        ("0,a\n3,b", {"model__k": 2, "query": 2}, [0.5, 0.5], "b"),
        ("-1,a\n1,b", {"model__k": 1, "query": 0}, [0.5, 0.5], "a"),
        ("1,a\n4,b\n5,b", {"model__weights": "distance", "query": 0}, [20 / 29, 9 / 29], "a"),
    ],
)
def test_votes_worked_by_hand(rows, changes, shares, prediction):
    got = run("knn", None, table(f"x,y\n{rows}\n"), **changes)
    assert column(got["tables"]["vote"], "share") == pytest.approx(shares)
    assert got["values"]["prediction"] == prediction


def test_categorical_predictors_are_axes_and_values_of_a_query():
    start = project("knn", data="penguins", features="island,bill_length_mm", query="dream,50")
    result = result_of(start)
    assert result.json()["values"]["prediction"] == "Chinstrap"
    assert [text for _, text in result.plots[0].y.ticks] == ["Biscoe", "Dream", "Torgersen"]
    press = Press(41.26, 0.2, 0.5, 0.1)
    assert result.plots[0].grab(press)(press) == {"query": ["Biscoe", "41.26"]}


@pytest.mark.parametrize(
    ("changes", "field", "cause"),
    [
        ({"query": "1,2"}, "query", "one value for each"),
        ({"features": "island", "query": "Mars"}, "query", "never saw “Mars”"),
        ({"x": "sex"}, "x", "not among the predictors"),
        ({"target": "weight"}, "target", "no column “weight”"),
        ({"features": "species"}, "features", "no column to predict from"),
        ({"holdout": 0.001}, "holdout", "every class"),
        ({"model__k": 229}, "model.k", "228"),
    ],
)
def test_refusals_name_their_field(changes, field, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        run("knn", data="penguins", **changes)
    assert refusal.value.field == field


def test_results_do_not_depend_on_row_order():
    rows = [f"{k % 5},{k % 3},{'abc'[k * k % 3]}" for k in range(25)]
    first, second = (
        run("knn", None, table("\n".join(["u,v,y", *order])), query="2,1")
        for order in (rows, rows[::-1])
    )
    assert first["values"] == second["values"]
    assert column(first["tables"]["vote"], "share") == pytest.approx(
        column(second["tables"]["vote"], "share")
    )
