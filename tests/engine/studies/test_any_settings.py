"""Whatever the settings and the data, a study gives a result or says what is wrong.

LEARNSCOPE_EXAMPLES=2000 makes a long search of it, from a new seed each time.
"""

import json
import os

import numpy as np
import pytest
from hypothesis import HealthCheck, note, settings
from hypothesis import given as for_any
from hypothesis import strategies as st

from learnscope.engine.core.errors import InputError
from learnscope.engine.data import catalogue, table_source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.models.entries import ModelList
from learnscope.engine.project.project import Project
from learnscope.engine.runtime.progress import Progress
from learnscope.engine.settings import fields
from learnscope.engine.studies.registry import STUDIES
from tests.support import run, table

EXAMPLES = int(os.environ.get("LEARNSCOPE_EXAMPLES", "0"))
# A longer run is judged by its latest draft.
MOST_YIELDS = 1_500 if EXAMPLES else 300
# The settings that only multiply the work start small, so that most runs end.
QUICK = {"repeats": 3, "sets": 2, "samples": 4, "experiments": 2, "folds": 3, "model.members": 3}


def column(name, rows):
    def of(cells):
        return st.lists(cells, min_size=rows, max_size=rows).map(lambda c: np.array(c, dtype=float))

    def spread(seed, scale, offset):
        return offset + scale * np.random.default_rng(seed).standard_normal(rows)

    numbers = st.one_of(
        st.builds(
            spread,
            st.integers(0, 99),
            st.sampled_from([1, 1e-9, 1e9, 0]),
            st.sampled_from([0, 1e6]),
        ),
        of(st.integers(0, 1)),
        of(st.integers(0, 5)),
        of(st.sampled_from([1, 2.5, -3, np.nan])),
        of(st.sampled_from([0, 1, 1e-50, -1e50])),
    )
    labels = st.one_of(of(st.integers(0, 1)), of(st.sampled_from([0, 0, 1, 2, np.nan])))
    return st.one_of(
        numbers.map(lambda values: Variable(name, values)),
        labels.map(lambda codes: Variable(name, codes, ("no", "perhaps", "yes")).pruned()),
    )


@st.composite
def tables(draw):
    rows = draw(st.sampled_from([12, 2, 1, 3, 5, 35]))
    names = draw(st.sampled_from(["aby", "ay", "abcy", "y", ("actual", "predicted", "score")]))
    variables = tuple(draw(column(name, rows)) for name in names)
    return TableSource(id="awkward", title="awkward", table=DataTable(variables))


def numbers(kind, span=None):
    def between(low, high):
        low, high = sorted(np.clip([low, high], kind.low, kind.high).tolist())
        return st.integers(int(low), int(high)) if kind.whole else st.floats(low, high)

    return st.one_of(
        between(*(span or (0, 12))),
        between(0, 12),
        st.integers(0, 2),
        st.sampled_from([kind.low, kind.high, *[None] * bool(kind.optional)]),
    )


def values(kind, state):
    """Values of a kind: mostly those that its control offers, and some that only parse."""
    names = st.sampled_from([*(state.options or ()), ""])
    match kind:
        case fields.Number():
            return numbers(kind, state.span)
        case fields.ListOf():
            item = values(kind.item, fields.ControlState())
            return st.lists(item, min_size=kind.fewest, max_size=min(kind.most, kind.fewest + 4))
        case ModelList():
            configured = ["knn(k=2)", "knn(k=4)", "lda(name=a)", "ridge(penalty=0.5, name=b)"]
            return st.lists(st.sampled_from([*kind.options, *configured]), max_size=3)
        case fields.Choice():
            return st.sampled_from([*(state.options or ()), *kind.options])
        case fields.Flag():
            return st.booleans()
        case fields.Condition():
            return st.sampled_from(["", "row() %% 3 > 0", "row() > 2", "a > 0", 'y != "no"', "z"])
        case fields.FormulaText():
            texts = ["", "~ .", "y ~ a*b", "log(y) ~ a", "~ poly(a, 2) - 1", "y ~ 1", "y ~ z"]
            return st.sampled_from(texts)
        case fields.Definitions():
            texts = ["z = a > median(a)", "w = log(y)", "v = cut(row(), 3)", "u = NA", "t = z + w"]
            return st.lists(st.sampled_from(texts), max_size=3, unique=True)
        case fields.Text():
            return st.sampled_from([*kind.examples, "1/x", "log(x)", "exp(x)", "x^30", "sqrt(x)"])
        case fields.Name():
            return names
        case fields.Names():
            return st.lists(st.sampled_from([*kind.options]) if kind.options else names, max_size=3)
        case fields.RowValues():
            texts = ["", "0", "2.5", "-1e9", "1e99"]
            return st.tuples(*(st.sampled_from(levels or texts) for _name, levels in state.parts))
        case fields.Texts():
            return st.lists(st.sampled_from(["a", "b", "c", "", "예"]), max_size=4)
    raise AssertionError(f"no strategy for {kind}")


def adjustable(project):
    return {key: kind for key, kind, _ in project.walk() if not isinstance(kind, fields.Attached)}


def changed(project, key, value):
    """A change that is refused leaves the project as it was, as in the window."""
    note(f"{key} = {value!r}")
    try:
        return project.changed({key: value})
    except InputError:
        return project


@st.composite
def projects(draw, study):
    project = Project(study)
    if project.study.uses_data and draw(st.booleans()):
        source = draw(tables())
        note(str(source.table.variables))
        project = project.opened(source)
        if draw(st.integers(0, 3)) == 3:
            other = draw(tables()).table
            note(str(other.variables))
            project = changed(
                project, "data.test", table_source.TestTable(id="t", title="t", table=other)
            )
    elif project.study.uses_data:
        project = changed(project, "data", draw(st.sampled_from([*catalogue.titles()])))

    def vary(project, key):
        state = project.control_states().get(key, fields.ControlState())
        return changed(project, key, draw(values(adjustable(project)[key], state)))

    for key in ("source", "model", "model.base", "method", "view"):
        project = vary(project, key) if key in adjustable(project) else project
    for key in QUICK.keys() & adjustable(project).keys():
        project = project.changed({key: QUICK[key]})
    if project.chosen.id == "blank":
        point = st.tuples(st.integers(0, 3), st.floats(0, 8), st.integers(0, 2))
        project = changed(project, "data.added", draw(st.lists(point, max_size=6)))
    for _change in range(draw(st.integers(0, 5))):
        project = vary(project, draw(st.sampled_from([*adjustable(project)])))
    return project


def latest_result(project):
    lazy_result = None
    for _count, step in zip(range(MOST_YIELDS), project.run(), strict=False):
        lazy_result = lazy_result if isinstance(step, Progress) else step
    return lazy_result and lazy_result()


# A cubic through numbers as large as 1e50 may miss by more than a float can square.
@pytest.mark.usefixtures("rough_grids")
@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("study", STUDIES)
@settings(
    max_examples=EXAMPLES or 25, derandomize=not EXAMPLES, suppress_health_check=list(HealthCheck)
)
@for_any(data=st.data())
def test_any_settings_give_a_result_or_a_refusal(study, data):
    project = data.draw(projects(study))
    project.control_states()
    try:
        result = latest_result(project)
    except InputError:
        return
    if result:
        assert json.loads(project.record(result))["values"]
        for plot in result.plots:
            assert all(-np.inf < axis.low < axis.high < np.inf for axis in (plot.x, plot.y))


def test_powers_that_overflow_are_refused():
    source = table("x,y\n1,1\n2,3\n-1e50,2\n")
    with pytest.raises(InputError, match="finite numbers"):
        run("regression", source=source, model="lasso", model__degree=7)


def test_a_model_of_counts_gives_way_when_the_data_has_none():
    counts = Project("resampling").changed({"data": "british_doctors", "model": "poisson"})
    assert counts.changed({"data": "curve"}).study.model.id == "knn"
