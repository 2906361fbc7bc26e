"""Every tab's and every model's script, run in one R and compared with the app."""

import pytest

from learnscope.engine.export.code.script import script_for
from learnscope.engine.models.code import NoEquivalentError
from learnscope.engine.project.request import project_for
from learnscope.engine.runtime.progress import run_to_end
from tests.engine.export.code.rscript import needs_r, run_all
from tests.support import result_of

SAME, CLOSE, BY_CHANCE = {"rel": 1e-5}, {"rel": 0.02, "abs": 0.02}, {"rel": 0.5, "abs": 0.08}
CARS = {"data": "carseats", "features": "Price,ShelveLoc,Age", "holdout": 0.3}
CLASSES = {"data": "carseats", "target": "US", "features": "Advertising,ShelveLoc", "holdout": 0.3}
FOLDS = {"data": "auto_mpg", "model": "linear", "folds": 3}
FEW = {"model.members": 10}
FORMULA = "log(mpg) ~ poly(horsepower, 2)*origin + ns(weight, 3) + cut(year, 3)"
PREPARED = {
    "data": "auto_mpg",
    "data.derived": "High = mpg > median(mpg); `a b` = cut(weight, 2)",
    "data.where": "2 < cylinders < 8",
    "data.test_where": "year >= 80",
    "target": "High",
    "features": "a b,horsepower",
    "model": "logistic",
}
GAPS = {"data": "penguins", "target": "body_mass_g", "features": "sex,island,bill_depth_mm"}


def fits(base, tolerance, models):
    return [("regression", base | {"model": model}, tolerance) for model in models.split()]


CASES = [
    *fits(CARS, SAME, "linear polynomial ridge lasso subset pcr pls"),
    *fits(CARS, CLOSE, "spline knn tree svm vote"),
    *fits(CARS | FEW, CLOSE, "gradient-boosting"),
    *fits(CARS | FEW | {"features": "Price,CompPrice,Age"}, BY_CHANCE, "bagging forest"),
    *fits({"data": "line"}, CLOSE, "spline loess"),
    *fits(CLASSES, SAME, "logistic lda qda naive-bayes"),
    *fits(CLASSES | FEW, CLOSE, "adaboost gradient-boosting"),
    *fits({"data": "british_doctors"}, SAME, "poisson"),
    *fits({"data": "buys_computer"}, SAME, "loglinear"),
    ("regression", {"data": "auto_mpg", "formula": FORMULA, "holdout": 0.3}, SAME),
    ("regression", PREPARED, SAME),
    ("regression", GAPS | {"data.missing": "impute", "data.baseline": "island=Dream"}, SAME),
    ("regression", CLASSES | {"model": "lda", "model.threshold": 0.8}, SAME),
    ("knn", {}, CLOSE),
    ("ensembles", {"data": "iris"} | FEW, BY_CHANCE),
    ("resampling", FOLDS, SAME),
    ("resampling", FOLDS | {"data.group": "year"}, SAME),
    ("resampling", FOLDS | {"data.time": "year"}, SAME),
    ("resampling", FOLDS | {"data": "line", "method": "loo", "measure": "r2"}, SAME),
    ("resampling", FOLDS | {"data": "line", "method": ".632+", "samples": 30}, BY_CHANCE),
    ("resampling", FOLDS | {"data": "line", "model": "polynomial", "view": "choose"}, SAME),
    ("resampling", FOLDS | CLASSES | {"model": "lda", "measure": "auc"}, SAME),
    ("resampling", {"data": "line", "view": "statistic", "samples": 100}, BY_CHANCE),
    ("metrics", {"prevalence": 0.1}, SAME),
    ("metrics", {"source": "numbers"}, SAME),
    (
        "metrics",
        {"data": "carseats", "source": "columns", "actual": "US", "score": "Advertising"},
        SAME,
    ),
    ("data", {}, SAME),
]


def project_of(study, changes):
    return run_to_end(project_for(study, dict(changes)))


@needs_r
def test_scripts_give_the_numbers_of_their_tabs(tmp_path):
    projects = [project_of(study, changes) for study, changes, _tolerance in CASES]
    lecture = project_of("bias-variance", {"generator": "r", "repeats": 10, "complexities": "1,6"})
    scripts = [script_for(each, "r").text for each in (*projects, lecture)]
    *results, at_x0 = run_all(scripts, tmp_path)
    faults = []
    for (study, changes, tolerance), project, found in zip(CASES, projects, results, strict=True):
        if found.lacks_a_package:
            continue
        values = {v.key: v.value for v in result_of(project).values if v.key in found}
        expected = {k: v for k, v in values.items() if isinstance(v, int | float)}
        given = {key: found[key][0] for key in expected}
        if not expected or given != pytest.approx(expected, nan_ok=True, **tolerance):
            faults.append((study, changes, found.error, given, expected))
    assert not faults
    table = next(each for each in result_of(lecture).tables if each.key == "at_x0")
    columns = {column.key: column.cells for column in table.columns}
    for key in ("test_mse", "bias_squared", "variance"):
        assert at_x0[key] == pytest.approx(list(columns[key]))
    if absent := {each.error for each in results if each.lacks_a_package}:
        pytest.skip(f"The other scripts agree, but {', '.join(sorted(absent))}")


def test_a_script_says_where_its_draws_differ():
    assert "other random numbers" in script_for(project_of("ensembles", {}), "r").text


def test_a_tree_that_r_cannot_grow_is_refused():
    changes = {"data": "iris", "model": "tree", "model.criterion": "gain-ratio"}
    with pytest.raises(NoEquivalentError, match="gain ratio"):
        script_for(project_of("regression", changes), "r")


@needs_r
def test_awkward_names_and_levels_stay_text(tmp_path):
    levels = ["#z", "é\\", "", "", ""]
    rows = (f"{n % 7},5;{n % 3 * 100_000};{levels[n % 5]};{n * n % 11}" for n in range(30))
    file = tmp_path / "a'), stop('b.csv"
    file.write_text("\n".join(["단가 (원);train;`stop()`;y y", *rows]), encoding="utf-8")
    changes = {"data": file, "target": "y y", "data.categorical": "train", "holdout": 0.3}
    project = project_of("regression", changes)
    (found,) = run_all([script_for(project, "r").text], tmp_path)
    assert not found.error
    expected = next(v.value for v in result_of(project).values if v.key == "test_error")
    assert found["test_error"] == pytest.approx([expected])
