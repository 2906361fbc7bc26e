import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import model_selection as ms
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.rows import Rows
from learnscope.engine.evaluation.bootstrap import bootstrap_632
from learnscope.engine.evaluation.estimators import estimate_error
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.evaluation.measures import Measure
from learnscope.engine.evaluation.splits import ResamplingScheme
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.linear.polynomial import Polynomial
from learnscope.engine.models.neighbours.model import Knn
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.runtime.progress import Placeholder, Progress, run_to_end
from tests.support import column, mark, project, result_of, run, table

CANCER_X, BENIGN = load_breast_cancer(return_X_y=True)
MALIGNANT = 1 - BENIGN
SHUFFLED = {"shuffle": True, "random_state": 3}


def scaled_knn(k=5):
    return make_pipeline(StandardScaler(), KNeighborsClassifier(k))


def on_cancer(**changes):
    return run("resampling", data="breast_cancer_wisconsin", seed=3, **changes)


@pytest.mark.parametrize(
    ("method", "measure", "splitter", "scoring"),
    [
        (
            "holdout",
            "accuracy",
            ms.StratifiedShuffleSplit(1, test_size=1 / 3, random_state=3),
            "accuracy",
        ),
        ("subsampling", "f1", ms.StratifiedShuffleSplit(3, test_size=1 / 3, random_state=3), "f1"),
        ("kfold", "auc", ms.KFold(10, **SHUFFLED), "roc_auc"),
        ("stratified", "mcc", ms.StratifiedKFold(10, **SHUFFLED), "matthews_corrcoef"),
        (
            "repeated",
            "sensitivity",
            ms.RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=3),
            "recall",
        ),
    ],
)
def test_folds_and_scores_equal_scikit_learns(method, measure, splitter, scoring):
    expected = ms.cross_val_score(scaled_knn(), CANCER_X, MALIGNANT, cv=splitter, scoring=scoring)
    got = on_cancer(method=method, measure=measure, repeats=3)
    assert column(got["tables"]["splits"], "score") == pytest.approx(expected)
    assert got["values"]["estimate"] == pytest.approx(expected.mean())


def test_leave_one_out_equals_rs_and_pools_what_one_row_cannot_have():
    changes = {
        "data": "auto_mpg",
        "features": "horsepower",
        "model": "polynomial",
        "model__degree": 2,
        "method": "loo",
    }
    assert run("resampling", **changes)["values"]["estimate"] == pytest.approx(19.2482131245)
    got = run("resampling", measure="rmse", **changes)
    assert (got["values"]["estimate"], got["values"]["sd"]) == (
        pytest.approx(19.2482131245**0.5),
        None,
    )
    assert "pooled" in got["notes"][0]


def without_shortcuts(monkeypatch, model):
    monkeypatch.setattr(type(model), "capabilities", model.capabilities & ~Capability.LEAVE_ONE_OUT)
    monkeypatch.setattr(type(model), "on_resamples", Model.on_resamples)


@settings(max_examples=15)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["uniform", "distance"]),
    st.sampled_from([0, 2, 3]),
    st.booleans(),
)
def test_the_shared_neighbour_order_equals_refitting(seed, weights, classes, has_ties):
    random = np.random.default_rng(seed)
    x = random.normal(size=(50, 2)).round(1 if has_ties else 12)
    y = random.integers(0, classes, 50) if classes else random.normal(size=50)
    data, model = (
        ResamplingData(Rows(x, y, tuple("abc"[:classes])), np.arange(50)),
        Knn(standardize=False, weights=weights),
    )
    asked = (
        data,
        model,
        ResamplingScheme(".632+", seed, samples=8),
        Measure("error_rate" if classes else "mae", classes),
        [1, 2, 4],
    )
    quick = run_to_end(estimate_error(*asked))
    with pytest.MonkeyPatch.context() as monkeypatch:
        without_shortcuts(monkeypatch, model)
        np.testing.assert_allclose(
            quick.predictions.values, run_to_end(estimate_error(*asked)).predictions.values
        )


def test_leverages_and_paths_equal_refitting_also_at_leverage_one(monkeypatch):
    random = np.random.default_rng(0)
    x = np.column_stack([random.normal(size=20), np.arange(20) == 7])
    asked = (
        ResamplingData(Rows(x, random.normal(size=20)), np.arange(20)),
        Polynomial(),
        ResamplingScheme("loo", 0),
        Measure("mse"),
    )
    quick = run_to_end(estimate_error(*asked, [1, 2, 3])).value
    without_shortcuts(monkeypatch, Polynomial())
    assert quick == pytest.approx(
        [run_to_end(estimate_error(*asked, [step])).value[0] for step in (1, 2, 3)]
    )


@pytest.mark.parametrize(
    ("errors", "expected"),
    [
        ((0, 0.5, 0.5), (0.316, 0.5)),
        ((0.1, 0.2, 0.5), (0.1632, 0.169604)),
        ((0.3, 0.2, 0.5), (0.2368, 0.2368)),
    ],
)
def test_the_632_corrections(errors, expected):
    assert np.ravel(bootstrap_632(*np.array(errors, dtype=float)[:, None])) == pytest.approx(
        expected, abs=1e-6
    )


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=12))
def test_the_no_information_error_equals_the_mean_over_all_pairs(pairs):
    actual, predicted = np.array(pairs, dtype=float).T
    for score in (Measure("error_rate", 3), Measure("mse"), Measure("mae")):
        assert score.no_information_loss(actual, Predictions(predicted)) == pytest.approx(
            score.losses(actual[:, None], Predictions(predicted)).mean(), abs=1e-12
        )


@pytest.mark.parametrize(
    ("model", "peer"), [("linear", LinearRegression()), ("knn", KNeighborsRegressor(1))]
)
def test_the_four_bootstrap_estimates_equal_a_plain_loop(model, peer):
    x, y = load_diabetes(return_X_y=True, scaled=False)
    changes = {"data": "diabetes", "model": model, "samples": 20, "measure": "mse"}
    changes |= {"model__k": 1, "model__standardize": False} if model == "knn" else {}
    draws = np.array(
        [split.draws for split in ResamplingScheme("oob", 1, samples=20).splits(Rows(x, y))]
    )
    fitted = [peer.fit(np.repeat(x, each, 0), np.repeat(y, each)).predict(x) for each in draws]
    losses, out, own = (np.array(fitted) - y) ** 2, draws == 0, peer.fit(x, y).predict(x)
    training, no_information = np.mean((own - y) ** 2), np.mean((own[:, None] - y) ** 2)
    out_of_bag = np.mean((losses * out).sum(axis=0) / out.sum(axis=0))
    assert training < out_of_bag < no_information
    # Efron and Tibshirani's form of .632+, as a weight, which holds where nothing is clipped.
    weight = 0.632 / (1 - 0.368 * (out_of_bag - training) / (no_information - training))
    expected = {
        "oob": out_of_bag,
        ".632": 0.368 * training + 0.632 * out_of_bag,
        ".632+": (1 - weight) * training + weight * out_of_bag,
        "han-kamber": np.mean(
            0.632 * (losses * out).sum(axis=1) / out.sum(axis=1) + 0.368 * losses.mean(axis=1)
        ),
    }
    for method, estimate in expected.items():
        got = run("resampling", method=method, **changes)
        assert got["values"]["estimate"] == pytest.approx(estimate)
        assert column(got["tables"]["bootstrap"], "estimate") == pytest.approx(
            [*expected.values(), training, no_information]
        )


def test_scaling_and_imputing_equal_a_pipeline_that_sees_only_training_rows():
    x = np.where(np.random.default_rng(0).random((120, 4)) < 0.2, np.nan, CANCER_X[:120, :4])
    text = "a,b,c,d,y\n" + "".join(
        f"{','.join(map(str, row))},{label}\n" for row, label in zip(x, MALIGNANT, strict=False)
    )
    got = run(
        "resampling",
        None,
        table(text.replace("nan", "")),
        data__missing="impute",
        seed=3,
        measure="accuracy",
    )
    expected = ms.cross_val_score(
        make_pipeline(SimpleImputer(), scaled_knn()),
        x,
        MALIGNANT[:120],
        cv=ms.KFold(10, **SHUFFLED),
    )
    assert column(got["tables"]["splits"], "score") == pytest.approx(expected)


def test_the_one_standard_error_choice_is_the_simplest_close_one_and_can_be_adopted():
    start = project("resampling", "choose")
    result = result_of(start)
    values, rows = result.json()["values"], result.json()["tables"]["curve"]
    best = min(rows, key=lambda row: row["estimate"])
    close = [
        row["step"] for row in rows if row["estimate"] <= best["estimate"] + best["standard_error"]
    ]
    assert (values["best"], values["one_se"]) == (best["step"], min(close))
    assert start.changed(result.notes[0].actions["Use Degree 2"]).study.model.degree == 2


def test_the_learning_curve_ends_at_the_estimate():
    got = run("resampling", data="diabetes", model="linear", folds=2, view="learning")["tables"][
        "learning"
    ]
    assert got[-1]["estimate"] == pytest.approx(
        run("resampling", data="diabetes", model="linear", folds=2)["values"]["estimate"]
    )
    assert got[0]["estimate"] > got[-1]["estimate"] > got[-1]["training"] > got[0]["training"]


def test_models_are_ranked_with_a_baseline_and_the_corrected_t_test():
    got = on_cancer(rivals="lda", view="compare", method="kfold", measure="accuracy")
    rows = got["tables"]["ranking"]
    folds = ms.KFold(10, **SHUFFLED)
    knn, lda = (
        ms.cross_val_score(m, CANCER_X, MALIGNANT, cv=folds)
        for m in (scaled_knn(), LinearDiscriminantAnalysis())
    )
    t = abs(np.mean(knn - lda)) / np.sqrt(np.var(knn - lda, ddof=1) * (1 / 10 + 1 / 9))
    assert rows[1]["p_value"] == pytest.approx(2 * stats.t.sf(t, 9))
    assert (rows[2]["model"], rows[2]["estimate"]) == (
        "Baseline",
        pytest.approx(357 / 569, abs=1e-3),
    )


def test_the_baselines_pooled_auc_is_a_half():
    got = run(
        "resampling", data__size=15, method="loo", measure="auc", rivals="lda", view="compare"
    )
    assert {row["model"]: row["estimate"] for row in got["tables"]["ranking"]}["Baseline"] == 0.5
    assert "biased low" in got["notes"][0]


def test_632_flatters_one_neighbour_on_noise_and_632_plus_does_not():
    got = run("resampling", "noise", experiments=12)
    bias = {row["method"]: row["bias"] for row in got["tables"]["estimators"]}
    assert got["values"]["true_error"] == pytest.approx(0.5)
    assert bias[".632"] == pytest.approx(0.316 - 0.5, abs=0.03)
    assert abs(bias[".632+"]) < 0.05


def test_a_holdout_is_the_noisiest_on_small_data():
    rows = run("resampling", "holdout")["tables"]["estimators"]
    assert max(rows, key=lambda row: row["sd"])["method"] == "Holdout"


def test_the_diagram_shows_each_row_where_it_stands_in_the_data():
    plot = result_of(project("resampling", data="iris", seed=3, folds=5)).plot("splits")
    bars = mark(plot, "test")
    for number, (_train, test) in enumerate(ms.KFold(5, **SHUFFLED).split(range(150)), 1):
        own = (bars.bottom < number) & (number < bars.top)
        drawn = np.concatenate([*map(np.arange, bars.left[own], bars.right[own])])
        assert drawn.tolist() == test.tolist()
    assert mark(plot, "chosen").screen_only
    assert "Click" in plot.hint
    assert "Click" not in plot.caption


def test_more_trees_are_not_called_overfitting_and_none_is_marked_best():
    start = project("resampling", model="forest", model__members=5, folds=2, view="choose")
    keys = {each.key for each in result_of(start).plot("curve").marks}
    assert "one_se" in keys
    assert not keys & {"best", "left side", "right side"}


TWO_X = np.arange(20.0)[:, None]
TWO_Y = np.where(np.arange(20) % 7 < np.arange(20) / 3, 20, 10)
TWO_VALUES = "x,y\n" + "".join(f"{x},{y}\n" for x, y in enumerate(TWO_Y))


def test_a_numeric_model_takes_two_values_as_numbers_and_so_do_its_rivals():
    start = project("resampling", None, table(TWO_VALUES), model="linear", method="loo")
    predictions = ms.cross_val_predict(LinearRegression(), TWO_X, TWO_Y, cv=ms.LeaveOneOut())
    values = result_of(start).json()["values"]
    assert values["measure"] == "MSE"
    assert values["estimate"] == pytest.approx(np.mean((predictions - TWO_Y) ** 2))
    states = start.changed({"view": "compare"}).control_states()
    assert {"linear", "lda"} <= {*states["model"].options}
    assert {"knn", "lda"} & {*states["rivals"].options} == {"knn"}
    assert {"mse", "auc"} & {*states["measure"].options} == {"mse"}
    rivals = start.changed({"view": "compare", "rivals": "tree"})
    ranked = {r["model"]: r["estimate"] for r in result_of(rivals).json()["tables"]["ranking"]}
    assert ranked["Baseline"] == pytest.approx(TWO_Y.var() * (20 / 19) ** 2)
    assert result_of(start.changed({"model": "lda"})).json()["values"]["measure"] == "Error rate"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"model": "lda", "rivals": "linear", "view": "compare"}, "as classes. Linear cannot"),
        ({"model": "linear", "rivals": "lda", "view": "compare"}, "as numbers. LDA cannot"),
        ({"measure": "mse"}, "neighbours takes the two values of “y” as classes"),
    ],
)
def test_a_refusal_on_two_values_says_how_they_are_taken(changes, cause):
    with pytest.raises(InputError, match=cause):
        run("resampling", None, table(TWO_VALUES), **changes)


RARE = "x,g,y\n" + "".join(
    f"{k},{'pq'[k % 2] if k else 'z'},{'a' if k > 1 else 'b'}\n" for k in range(12)
)


@pytest.mark.parametrize(
    ("changes", "note"),
    [
        ({"method": "stratified"}, "Class “b” has fewer rows"),
        ({"measure": "auc"}, "pooled"),
        ({"model": "logistic"}, "“g” = “z” without having trained"),
    ],
)
def test_awkward_folds_give_a_result_and_say_what_happened(changes, note):
    got = run("resampling", None, table(RARE), folds=4, **changes)
    assert 0 <= got["values"]["estimate"] <= 1
    assert any(note in text for text in got["notes"])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"folds": 13}, "13 folds need as many rows, and there are 12"),
        ({"folds": 3, "model__k": 9}, "largest K allowed is 8"),
        ({"method": ".632", "measure": "auc"}, "loss for each row"),
        ({"measure": "mse"}, "the measures are"),
        ({"model": "linear"}, "predicts numbers"),
    ],
)
def test_refusals(changes, cause):
    with pytest.raises(InputError, match=cause):
        run("resampling", None, table(RARE), **changes)


def test_the_splits_can_be_shown_before_the_first_is_scored():
    start = project("resampling", method="loo")
    first = next(step for step in start.run() if not isinstance(step, Progress))
    assert isinstance(first, Placeholder)
    assert [plot.key for plot in first().plots] == [plot.key for plot in result_of(start).plots]
    assert first().json()["values"]["estimate"] is None


def test_too_many_folds_are_cut_down_only_once_the_method_uses_them():
    holdout = project("resampling", method="holdout", folds=30).opened(table(RARE))
    assert holdout.study.folds == 30
    assert holdout.changed({"method": "kfold"}).study.folds == 12


def test_the_offer_to_open_metrics_stays_out_of_exports():
    result = result_of(project("resampling", data="iris", model="lda"))
    (offer,) = (note for note in result.notes if "metrics" in note.actions.values())
    assert offer.text not in result.json()["notes"]
