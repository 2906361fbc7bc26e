"""What every study inherits, and what every model inherits in the studies."""

import json
import re

import numpy as np
import pytest

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.design.terms import TermKind
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.registry import CLASSIFIERS, MODELS, REGRESSORS
from learnscope.engine.project.presets import preset, presets
from learnscope.engine.project.project import Project
from learnscope.engine.runtime.progress import Progress
from learnscope.engine.settings.fields import Choice, Flag, Number
from learnscope.engine.studies.registry import STUDIES
from learnscope.engine.teaching.explanation import explanation
from learnscope.engine.teaching.facts import Facts
from learnscope.engine.teaching.prose import Paragraph
from tests.engine.models.examples import Refuser, Spline
from tests.support import new_cache, project, result_of, run, short_views, shortened, using_cache


@pytest.mark.parametrize(("study", "name"), [(s, name) for s in STUDIES for name in presets(s)])
def test_a_presets_record_reproduces_its_result(study, name):
    original = preset(study, name).applied(Project(study))
    recorded = json.loads(original.record(result_of(original)))["settings"]
    again = Project(study).changed(recorded)
    assert again.flat() == original.flat()
    # With equal settings, a short run shows as well as a long one whether the result repeats.
    original, again = shortened(original), shortened(again)
    record = original.record(result_of(original))
    with using_cache(new_cache()):
        assert again.record(result_of(again)) == record


@pytest.mark.parametrize("study", STUDIES)
def test_the_first_preset_is_what_a_tab_opens_on(study):
    assert next(iter(presets(study).values())).applied(Project(study)).runs_as(Project(study))


@pytest.mark.usefixtures("rough_grids")
@pytest.mark.parametrize("study", STUDIES)
def test_every_view_has_titled_plots_with_usable_axes(study):
    for view in short_views(Project(study)):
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


@pytest.mark.usefixtures("rough_grids")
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


@pytest.mark.parametrize("model", CLASSIFIERS)
@pytest.mark.parametrize("added", ["1,1,2", "1,1,0;1,1,2", "1,1,0;2,3,2;4,1,2"])
def test_every_classifier_takes_or_refuses_the_first_points_on_a_blank_canvas(model, added):
    try:
        outcome = run("knn", data="blank", model=model, data__added=added)["values"]["prediction"]
    except InputError as refusal:
        outcome = refusal.field
    assert outcome in {"0", "2", "model"}


def words_of(view, result):
    """All the prose beside a result, the Explain panel's included."""
    texts = [note.text for note in result.notes]
    texts += [text for value in result.values for text in (value.label, value.help)]
    for plot in result.plots:
        texts += [plot.title, plot.caption, plot.hint, plot.x.label, plot.y.label]
        texts += [mark.label for panel in plot.panels for mark in panel.marks]
    for table in result.tables:
        texts += [table.title, table.name, *(column.label for column in table.columns)]
    blocks = explanation(Facts(view, result))
    return [*texts, *(block.text for block in blocks if isinstance(block, Paragraph))]


def has_powers(model):
    """Whether the model's design matrix can hold powers of a predictor."""
    if not model.has(Capability.COEFFICIENTS) or model.has(Capability.CONTINGENCY_TABLE):
        return False
    # On one predictor, a model may start from settings that give it powers.
    model = model.changed(dict(model.for_one_predictor))
    model = model.at(model.examples(60)[-1])
    x, classes = (
        np.linspace(0, 1, 60)[:, None],
        () if model.has(Capability.REGRESSION) else ("a", "b"),
    )
    fit = model.fit(Rows(x, np.arange(60) % 2, classes))
    return bool(fit.coefficients([model.complexity]).design.of_kind(TermKind.POLYNOMIAL))


def check_description(view, result):
    """A result must show and say nothing that its model does not have."""
    model = view.study.model
    models = [model, *model.parts(has_classes=True), *model.parts(has_classes=False)]
    is_polynomial, is_nested = any(map(has_powers, models)), model.path.is_nested
    has_neighbours = any(each.has(Capability.NEIGHBOURS) for each in models)
    warranted = {
        "powers": is_polynomial,
        "coefficients": model.has(Capability.COEFFICIENTS),
        "neighbours": model.has(Capability.NEIGHBOURS),
        "tree": model.has(Capability.NODES),
        "leaves": model.has(Capability.NODES),
        "leverage": model.has(Capability.INFERENCE),
    }
    keys = [each.key for each in (*result.plots, *result.tables)] + [view.study.view]
    assert [key for key in keys if not warranted.get(key, True)] == []
    for table in result.tables:
        if table.key == "compared" and not is_nested:
            assert "p_value" not in [column.key for column in table.columns]
    claims = {
        r"polynomial|[¹⁴⁵⁶]": is_polynomial,
        r"\bF[ -]test|nested (fits|models)|likelihood-ratio": is_nested or "terms" in keys,
        r"neighbour": has_neighbours,
    }
    unwarranted = re.compile("|".join(k for k, holds in claims.items() if not holds), re.IGNORECASE)
    # Advice to choose another model describes that one.
    texts = [re.sub(r"Choose [^.]*", "", text) for text in words_of(view, result)]
    assert [text for text in texts if unwarranted.search(text)] == []


def described(view):
    check_description(view, result := result_of(view))
    return result


def every_view(study, model, **changes):
    start = shortened(project(study, model=model.id, **changes))
    assert type(start.study.model) is model
    return [described(view).json()["values"] for view in start.views()]


def decomposes_its_error(model):
    for values in every_view("bias-variance", model, n=20, repeats=3):
        assert values["test_mse"] > 25


def classifies_a_simulation(model):
    for values in every_view("knn", model, data="blobs", data__size=20, sets=2):
        assert values["test_error"] < 0.4


def classifies_a_table(model):
    for values in every_view("knn", model, data="iris", sets=2):
        assert values["test_error"] < 0.4


def explains_a_table(model):
    """It must take the tables that its capabilities cover. Others it may refuse, with a reason."""
    has_rows = not model.has(Capability.CONTINGENCY_TABLE)
    takes_numbers = model.has(Capability.REGRESSION) and not model.has(Capability.COUNTS_ONLY)
    tables = {
        ("auto_mpg", "mpg", "weight"): takes_numbers,
        ("auto_mpg", "mpg", "origin"): False,
        ("british_doctors", "deaths", ""): model.has(Capability.COUNTS_ONLY),
        ("penguins", "sex", "body_mass_g"): has_rows and model.has(Capability.CLASSIFICATION),
        ("penguins", "species", "island,year"): False,
    }
    for (data, target, features), is_required in tables.items():
        start = project(
            "regression", data=data, target=target, features=features, model=model.id, holdout=0.2
        )
        try:
            results = [described(view) for view in short_views(start)]
        except InputError as refusal:
            if is_required or refusal.field not in {"model", "features"}:
                raise
        else:
            assert all(json.loads(start.record(each))["values"]["rows_used"] for each in results)


def is_cross_validated(model):
    target = {"data": "auto_mpg", "target": "mpg", "features": "weight"}
    if model.id not in REGRESSORS:
        target = {"data": "penguins", "target": "sex", "features": "body_mass_g"}
    view = shortened(project("resampling", model=model.id, folds=2, **target))
    assert type(view.study.model) is model
    assert described(view).values


def contracts(model):
    """The checks that apply to a model, by what it declares."""
    regresses = model.has(Capability.REGRESSION) and not model.has(Capability.COUNTS_ONLY)
    classifies = model.has(Capability.CLASSIFICATION)
    applies = {
        decomposes_its_error: regresses,
        classifies_a_simulation: classifies,
        classifies_a_table: classifies,
        explains_a_table: True,
        is_cross_validated: (regresses or classifies)
        and not model.has(Capability.CONTINGENCY_TABLE),
    }
    return [contract for contract, does in applies.items() if does]


@pytest.mark.usefixtures("rough_grids")
@pytest.mark.parametrize(
    ("model", "contract"),
    [(name, contract) for name, model in MODELS.items() for contract in contracts(model)],
)
def test_every_model_works_and_is_described_truly_in_every_view(model, contract):
    contract(MODELS[model])


@pytest.mark.parametrize("contract", contracts(Refuser))
def test_a_model_that_refuses_everything_fails(register, contract):
    register(Refuser)
    with pytest.raises(InputError, match="These rows do not suit"):
        contract(Refuser)


@pytest.mark.parametrize(
    ("study", "model", "capability", "changes"),
    [
        ("knn", "knn", Capability.NEIGHBOURS, {}),
        ("regression", "tree", Capability.NODES, {"view": "tree"}),
        ("regression", "polynomial", Capability.COEFFICIENTS, {}),
    ],
)
def test_a_view_that_the_capabilities_do_not_warrant_fails(
    monkeypatch, study, model, capability, changes
):
    view = project(study, model=model, **changes)
    result = described(view)
    monkeypatch.setattr(MODELS[model], "capabilities", MODELS[model].capabilities ^ capability)
    with pytest.raises(AssertionError):
        check_description(view, result)


@pytest.mark.parametrize("contract", contracts(Spline))
def test_a_new_spline_works_and_is_described_truly_in_every_view(register, contract):
    register(Spline)
    contract(Spline)
