"""The labs of An Introduction to Statistical Learning, from their presets, against R 4.2.2."""

import re

import pytest

from learnscope.engine.project.presets import presets
from learnscope.engine.studies.registry import STUDIES
from learnscope.engine.teaching.facts import Facts
from tests.support import ROOT, project, result_of

LABS = {name: study for study in STUDIES for name, each in presets(study).items() if each.group}
LAGS = {"query": "-0.134,0.008"}
KNN = {"model": "knn", "model.standardize": False}
PRUNED = {"model.depth": "", "model.min_leaf": 5}
NESTED = {"view": "compare", "against": "~ ns(age, 5) + education; ~ year + ns(age, 5) + education"}

# A preset, settings on top of it, and what R gives.
TASKS = [
    ("lab3-simple", {}, {"confidence_low": 24.474132, "prediction_high": 37.279068}),
    ("lab3-simple", {"view": "rows"}, {"fitted.leverage.375": 0.026865167}),
    ("lab3-multiple", {}, {"sigma": 4.7980343, "f_statistic": 113.54377, "vif.vif.10": 9.0021577}),
    ("lab3-interactions", {}, {"r2": 0.87611724, "coefficients.estimate.13": 0.00075103921}),
    ("lab4-logistic", {}, {"deviance": 1727.5841, "train_error": 598 / 1250}),
    ("lab4-lda", {"model": "logistic", "query": "1.2,1.1"}, {"probability": 0.47914624}),
    ("lab4-lda", LAGS, {"probability": 0.50982075, "discriminants.ld1.1": -0.64201904}),
    ("lab4-lda", LAGS | {"model": "qda"}, {"probability": 0.51267566, "test_error": 101 / 252}),
    ("lab4-lda", {"model": "naive-bayes"}, {"test_error": 103 / 252}),
    ("lab4-lda", KNN | {"model.k": 3}, {"test_error": 118 / 252}),
    ("lab5-loo", {}, {"curve.estimate.2": 24.231514, "curve.estimate.11": 19.490932}),
    ("lab5-portfolio", {}, {"estimate": 0.57583207}),
    ("lab5-coefficients", {}, {"formula_error": 0.0064455005}),
    ("lab6-subsets", {}, {"bic": -147.9169, "size_by_cp": 10, "size_by_adjusted_r2": 11}),
    ("lab6-ridge", {"model.penalty": 6716.0585}, {"coefficients.estimate.3": 0.1381765}),
    ("lab6-components", {}, {"predictors_explained": 0.84290275, "r2": 0.44904434}),
    ("lab6-components", {"model": "pls", "model.components": 1}, {"r2": 0.43052011}),
    ("lab7-polynomial", {}, {"coefficients.estimate.3": -478.31581}),
    ("lab7-spline", {"model": "loess", "model.span": 0.5, "query": 50}, {"prediction": 116.79035}),
    ("lab7-additive", NESTED, {"compared.f.2": 14.555131, "compared.f.3": 0.79972718}),
    ("lab8-tree", {}, {"train_error": 83 / 400}),
    ("lab8-tree", PRUNED | {"model.leaves": 9}, {"train_error": 64 / 400, "pruning.alpha.3": 7.5}),
    ("lab8-pruned", {}, {"leaves.value.1": 5.106790, "rss": 42.35317 + 28.09371 + 20.88307}),
    ("lab8-pruned", {"data": "boston", "formula": "medv ~ ."}, {"pruning.loss.7": 7904.869}),
]


@pytest.mark.parametrize(("name", "changes", "expected"), TASKS)
def test_a_lab_gives_the_digits_of_r(name, changes, expected):
    lab = project(LABS[name], name, **changes)
    facts = Facts(lab, result_of(lab))
    assert {key: facts[key].value for key in expected} == pytest.approx(expected, rel=1e-6)


def test_every_chapter_has_a_preset_and_the_docs_name_them_all():
    page = (ROOT / "docs" / "labs.md").read_text(encoding="utf-8")
    assert set(re.findall(r"lab\d-\w+", page)) == set(LABS)
    chapters = {name[3] for name, study in LABS.items() if presets(study)[name].title[0] == name[3]}
    assert chapters == set("345678")
