"""What every study and every model inherits."""

import json

import numpy as np
import pytest

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.capabilities import PROTOCOLS, Capability
from learnscope.engine.models.registry import CLASSIFIERS, MODELS, REGRESSORS
from learnscope.engine.project.presets import preset, presets
from learnscope.engine.project.project import Project
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import Progress, run_to_end
from learnscope.engine.settings.fields import Choice, Flag, Number
from learnscope.engine.studies.registry import STUDIES
from tests.support import project, result_of, run


@pytest.mark.parametrize(("study", "name"), [(s, name) for s in STUDIES for name in presets(s)])
def test_a_presets_record_reproduces_its_result(study, name):
    original = preset(study, name).applied(Project(study))
    record = original.record(result_of(original))
    cache.clear()
    again = Project(study).changed(json.loads(record)["settings"])
    assert again.record(result_of(again)) == record


@pytest.mark.parametrize("study", STUDIES)
def test_the_first_preset_is_what_a_tab_opens_on(study):
    assert next(iter(presets(study).values())).applied(Project(study)).runs_as(Project(study))


@pytest.mark.parametrize("study", STUDIES)
def test_every_view_has_titled_plots_with_usable_axes(study):
    for view in Project(study).views():
        for plot in result_of(view).plots:
            assert plot.title
            assert all(axis.low < axis.high for axis in (plot.x, plot.y))
            for panel in plot.panels:
                assert len({(type(mark), mark.key) for mark in panel.marks}) == len(panel.marks)


@pytest.mark.parametrize("study", ["knn", "resampling", "ensembles"])
def test_legends_name_the_classes_of_a_simulation_alike(study):
    plots = result_of(Project(study)).plots
    labels = {mark.label for plot in plots for panel in plot.panels for mark in panel.marks}
    assert labels & {"0", "1", "Class 0", "Class 1"} == {"Class 0", "Class 1"}


def extremes():
    for study in STUDIES:
        for key, kind, _ in Project(study).walk():
            if isinstance(kind, Number):
                yield from ((study, key, end) for end in (kind.low, kind.high))
            elif isinstance(kind, Choice):
                yield from ((study, key, option) for option in kind.options)
            elif isinstance(kind, Flag):
                yield from ((study, key, flag) for flag in (False, True))


@pytest.mark.parametrize(("study", "key", "value"), list(extremes()))
def test_both_ends_of_every_range_give_a_picture_or_a_refusal(study, key, value):
    try:
        changed = Project(study).changed({key: value})
        first_draft = next(step for step in changed.run() if not isinstance(step, Progress))
    except InputError as refusal:
        field = refusal.field
    else:
        assert json.loads(changed.record(first_draft()))["values"]
        return
    assert field in Project(study).flat()


@pytest.mark.parametrize("model", REGRESSORS.values())
def test_a_regressors_path_equals_refitting(model):
    random = np.random.default_rng(0)
    rows, at = Rows(random.random((60, 1)), random.random(60)), random.random((9, 1))
    steps = model().examples(30)
    along = model().at(steps[-1]).fit(rows).predict(at, steps).values
    refitted = [model().at(step).fit(rows).predict(at, [step]).values[0] for step in steps]
    np.testing.assert_allclose(along, refitted, atol=1e-8)


@pytest.mark.parametrize("model", CLASSIFIERS.values())
def test_a_classifiers_path_equals_refitting(model):
    random = np.random.default_rng(0)
    rows, at = Rows(random.random((60, 2)), np.arange(60) % 2, ("a", "b")), random.random((9, 2))
    steps = model().examples(30)
    along = model().at(steps[-1]).fit(rows).predict(at, steps)
    for row, step in enumerate(steps):
        refitted = model().at(step).fit(rows).predict(at, [step])
        np.testing.assert_array_equal(along.values[row], refitted.values[0])
    np.testing.assert_allclose(along.probabilities.sum(axis=0), 1)


@pytest.mark.parametrize("model", REGRESSORS)
def test_every_regressor_works_in_every_view_of_bias_and_variance(model):
    for view in project("bias-variance", model=model, n=20, repeats=3).views():
        assert result_of(view).json()["values"]["test_mse"] > 25


@pytest.mark.parametrize("model", CLASSIFIERS)
@pytest.mark.parametrize("data", ["blobs", "iris"])
def test_every_classifier_works_in_every_view_of_the_canvas(model, data):
    start = project("knn", data=data, model=model, sets=2)
    for view in start.changed({"data.size": 20} if data == "blobs" else {}).views():
        assert result_of(view).json()["values"]["test_error"] < 0.4


@pytest.mark.parametrize("model", CLASSIFIERS)
@pytest.mark.parametrize("added", ["1,1,2", "1,1,0;1,1,2", "1,1,0;2,3,2;4,1,2"])
def test_every_classifier_takes_or_refuses_the_first_points_on_a_blank_canvas(model, added):
    try:
        outcome = run("knn", data="blank", model=model, data__added=added)["values"]["prediction"]
    except InputError as refusal:
        outcome = refusal.field
    assert outcome in {"0", "2", "model"}


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("data", "target", "features"),
    [
        ("auto_mpg", "mpg", "weight"),
        ("auto_mpg", "mpg", "origin"),
        ("british_doctors", "deaths", ""),
        ("penguins", "sex", "body_mass_g"),
        ("penguins", "species", "island,year"),
    ],
)
def test_every_model_on_the_regression_tab_shows_every_view_or_says_why_not(
    model, data, target, features
):
    start = project(
        "regression", data=data, target=target, features=features, model=model, holdout=0.2
    )
    try:
        results = [result_of(view) for view in start.views()]
    except InputError as refusal:
        results = refusal.field
    if isinstance(results, str):
        assert results in {"model", "features"}
    else:
        assert all(json.loads(start.record(result))["values"]["rows_used"] for result in results)


@pytest.mark.parametrize("model", MODELS.values())
def test_a_fit_has_the_capabilities_that_its_model_declares(model):
    y, classes = np.arange(40) % 2, () if model.has(Capability.REGRESSION) else ("a", "b")
    x = np.random.default_rng(0).random((40, 2))
    fit = run_to_end(model().fitting(Rows(x, y, classes)))
    assert all(isinstance(fit, kind) for flag, kind in PROTOCOLS.items() if model.has(flag))
    assert model().remark().endswith("lazy" if model.is_lazy else "eager")
