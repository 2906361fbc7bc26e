"""Work on other threads: the same results, no deadlock, and a quick stop."""

import _thread
import signal
import threading
from itertools import count

import pytest

from learnscope.engine.core.errors import InputError
from learnscope.engine.models import predicting
from learnscope.engine.models.ensembles import tree_series
from learnscope.engine.runtime import cache, threads
from learnscope.engine.runtime.progress import Progress, as_task, run_to_end
from tests.support import project, result_of


@pytest.fixture(autouse=True)
def eager_pool(monkeypatch):
    """However small the tasks, they go to the pool."""
    monkeypatch.setenv("LEARNSCOPE_THREADS", "2")
    monkeypatch.setattr(threads, "_FEWEST_PARALLEL_CELLS", 0)
    yield
    threads.wait_until_idle()


SMALL = {"data.size": 20}
FEW = {"model": "forest", "model.members": 9}


@pytest.mark.parametrize(
    ("study", "changes"),
    [
        ("bias-variance", {"repeats": 900, "generator": "r"}),
        ("bias-variance", {"model": "svm", "n": 15, "repeats": 250}),
        ("bias-variance", {"model": "lasso", "repeats": 120}),
        ("knn", SMALL | {"view": "stability", "sets": 7, "model": "tree"}),
        ("knn", {"data": "iris", "view": "predictions", "model": "svm"}),
        ("regression", {"data": "wine", "model": "gradient-boosting", "model.members": 4}),
        ("resampling", FEW | {"data": "penguins", "data.missing": "impute", "measure": "auc"}),
        ("resampling", SMALL | {"method": ".632+", "samples": 30}),
        ("resampling", {"data.size": 600, "model": "logistic", "method": "loo"}),
        ("resampling", SMALL | {"view": "nested"}),
        ("resampling", SMALL | {"view": "learning", "folds": 3}),
        ("resampling", SMALL | {"view": "judge", "experiments": 6, "samples": 5}),
        ("ensembles", FEW | {"data": "wine", "view": "importance"}),
        ("ensembles", SMALL | {"model.base": "knn", "model.members": 9}),
    ],
)
def test_a_result_is_the_same_on_any_number_of_threads(monkeypatch, study, changes):
    asked, records, pooled, submit = project(study, **changes), set(), [], threads.submit
    monkeypatch.setattr(threads, "submit", lambda *work: pooled.append(1) or submit(*work))
    monkeypatch.setattr(predicting, "_MOST_CELLS", 20_000)
    monkeypatch.setattr(tree_series, "_CELLS_A_CALL", 0)
    for thread_count in ("1", "2", "5"):
        monkeypatch.setenv("LEARNSCOPE_THREADS", thread_count)
        cache.clear()
        records.add(asked.record(result_of(asked)))
    assert len(records) == 1
    assert pooled


def test_nested_work_ends_and_keeps_its_order():
    def tree(depth, name):
        if not depth:
            return as_task(lambda: name)
        return threads.parallel_list((tree(depth - 1, name + k) for k in "abcde"), 5)

    expected = [[[a + b + c for c in "abcde"] for b in "abcde"] for a in "abcde"]
    assert run_to_end(tree(3, "")) == expected


def test_the_first_refusal_is_the_one_that_is_raised():
    def task(number):
        yield Progress(0, 1)
        if number > 1:
            raise InputError(str(number))

    with pytest.raises(InputError, match="2"):
        threads.run_interruptibly(threads.parallel_list(map(task, range(9)), 9))


def test_a_stopped_run_takes_no_more_tasks_and_ends_those_under_way():
    taken, is_started = [], threading.Event()

    def task(number):
        taken.append(number)
        while number:
            is_started.set()
            yield Progress(0, 1)

    run = threads.parallel_list(map(task, count()), 10**9)
    while not is_started.is_set():
        next(run)
    run.close()
    threads.wait_until_idle()
    assert len(taken) <= 4


@pytest.mark.parametrize(
    ("cells", "is_parallel"), [(999, False), (1_000, True), (None, True), (10**8, False)]
)
def test_the_declared_size_decides_where_tasks_run(monkeypatch, cells, is_parallel):
    monkeypatch.setattr(threads, "_FEWEST_PARALLEL_CELLS", 1_000)
    tasks = (as_task(threading.get_ident) for _ in range(4))
    used = run_to_end(threads.parallel_list(tasks, 4, cells))
    assert (threading.get_ident() not in used) == is_parallel


def test_a_run_does_not_wait_for_long_steps_that_a_stopped_one_left():
    began, release = threading.Barrier(3), threading.Event()
    stuck = (as_task(lambda: (began.wait(60), release.wait(60))) for _ in range(9))
    run = threads.parallel_list(stuck, 9)
    while not threads.is_working():
        next(run)
    began.wait(60)
    run.close()
    assert run_to_end(threads.parallel_list((as_task(int) for _ in range(4)), 4)) == [0] * 4
    assert threads.is_working()
    release.set()


@pytest.fixture
def ctrl_c_interrupts():
    """A shell starts a job in the background with this signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c_interrupts")
def test_ctrl_c_does_not_wait_for_a_long_step_and_ends_the_task():
    release, reached = threading.Event(), []

    def task():
        while not threads.is_working():
            yield Progress(0, 1)
        _thread.interrupt_main()
        reached.append(release.wait(60))
        yield Progress(0, 1)
        reached.append("the next step")

    with pytest.raises(KeyboardInterrupt):
        threads.run_interruptibly(task())
    assert not reached
    release.set()
    threads.wait_until_idle()
    assert reached == [True]
