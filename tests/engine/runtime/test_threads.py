"""Work on other threads: the same results, no deadlock, and a quick stop."""

import json
import threading
from itertools import count, islice

import pytest

from learnscope.engine.core.errors import InputError
from learnscope.engine.models import predicting
from learnscope.engine.runtime import cache, threads
from learnscope.engine.runtime.progress import Progress, as_task, run_to_end
from learnscope.engine.studies.resampling import views
from tests.support import project, result_of


@pytest.fixture(autouse=True)
def eager_pool(monkeypatch):
    """However short the work, the pool gets its turns."""
    monkeypatch.setenv("LEARNSCOPE_THREADS", "2")
    monkeypatch.setattr(threads, "_TRIAL_SECONDS", 0)
    monkeypatch.setattr(threads, "_LEAST_POOLED_SECONDS", 0)
    monkeypatch.setattr(threads, "_TRIALS_AT_A_STRETCH", 0)
    yield
    threads.wait_until_idle()


SMALL = {"data.size": 20}
FEW = {"model": "forest", "model.members": 9}


@pytest.mark.parametrize(
    ("study", "changes"),
    [
        ("bias-variance", {"repeats": 900, "generator": "r"}),
        ("bias-variance", {"model": "svm", "n": 15, "repeats": 7}),
        ("knn", SMALL | {"view": "stability", "sets": 7, "model": "tree"}),
        ("knn", {"data": "iris", "view": "predictions", "model": "svm"}),
        ("regression", {"data": "wine", "model": "gradient-boosting", "model.members": 4}),
        ("resampling", FEW | {"data": "penguins", "data.missing": "impute", "measure": "auc"}),
        ("resampling", SMALL | {"method": ".632+", "samples": 30}),
        ("resampling", SMALL | {"view": "nested"}),
        ("resampling", SMALL | {"view": "learning", "folds": 3}),
        ("resampling", SMALL | {"view": "judge", "experiments": 6, "samples": 5}),
        ("ensembles", FEW | {"data": "wine", "view": "importance"}),
        ("ensembles", SMALL | {"model.base": "knn", "model.members": 9}),
    ],
)
def test_a_result_is_the_same_on_any_number_of_threads(monkeypatch, study, changes):
    asked, records, roles, submit = project(study, **changes), set(), set(), threads._submit
    monkeypatch.setattr(
        threads, "_submit", lambda role, *rest: roles.add(role) or submit(role, *rest)
    )
    monkeypatch.setattr(predicting, "_MOST_CELLS", 20_000)
    for count in ("1", "2", "5"):
        monkeypatch.setenv("LEARNSCOPE_THREADS", count)
        cache.clear()
        records.add(asked.record(result_of(asked)))
    assert len(records) == 1
    assert "pool" in roles


def test_nested_work_ends_and_keeps_its_order():
    def tree(depth, name):
        if not depth:
            return threads.run_in_background(as_task(lambda: name))
        return threads.run_in_background(
            threads.parallel_list((tree(depth - 1, name + k) for k in "abcde"), 5)
        )

    expected = [[[a + b + c for c in "abcde"] for b in "abcde"] for a in "abcde"]
    assert run_to_end(tree(3, "")) == expected


def test_the_first_refusal_is_the_one_that_is_raised():
    def stage(number):
        yield Progress(0, 1)
        if number > 1:
            raise InputError(str(number))

    with pytest.raises(InputError, match="2"):
        run_to_end(threads.run_in_background(threads.parallel_list(map(stage, range(9)), 9)))


def test_a_stopped_run_takes_no_more_stages_and_ends_those_under_way():
    taken, is_started = [], threading.Event()

    def stage(number):
        taken.append(number)
        while number:
            is_started.set()
            yield Progress(0, 1)

    run = threads.parallel_list(map(stage, count()), 10**9)
    while not is_started.is_set():
        next(run)
    run.close()
    threads.wait_until_idle()
    assert len(taken) <= 4


def test_a_step_that_cannot_be_interrupted_leaves_its_run_yielding():
    release = threading.Event()
    run = threads.run_in_background(as_task(lambda: release.wait(60)))
    assert len(list(islice(run, 4))) == 4
    release.set()
    assert run_to_end(run) is True


def test_resampling_shows_its_splits_before_the_first_is_scored(monkeypatch):
    monkeypatch.setattr(views, "_SECONDS_TO_WAIT", 0)
    cache.clear()
    asked = project("resampling", method="loo")
    first = next(step for step in asked.run() if not isinstance(step, Progress))()
    assert [plot.key for plot in first.plots] == [plot.key for plot in result_of(asked).plots]
    assert json.loads(asked.record(first))["values"]["estimate"] is None
