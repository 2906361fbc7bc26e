"""Every study with every model, on tables of several shapes: the time, and the longest silence.

`python -m tests.benchmarks.sweep SECONDS [WORD…]` lists each case that has all the words in its
name, with that budget for each.
"""

import gc
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.models.base import suits
from learnscope.engine.project.project import Project
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import Progress
from learnscope.engine.runtime.threads import wait_until_idle
from learnscope.engine.studies.registry import STUDIES
from tests.benchmarks.measure import under

BUDGET = 0.2


class Shape(NamedTuple):
    rows: int
    columns: int
    classes: int = 3
    has_ties: bool = False

    def table(self, of_classes):
        random = np.random.default_rng(self.rows + self.columns)
        x = random.standard_normal((self.columns, self.rows))
        x = 1.0 * (x > 0) if self.has_ties else x
        signal = x[0] * x[1] + np.sin(x[2]) + x.mean(axis=0) + random.normal(0, 0.5, self.rows)
        ranks = signal.argsort().argsort()
        names = tuple(f"c{k:03}" for k in range(self.classes))
        response = Variable("y", np.floor(np.exp(signal.clip(-9, 3) / 2) * 4))
        if of_classes:
            response = Variable("y", 1.0 * (ranks * self.classes // self.rows), names)
        group = Variable("group", 1.0 * random.integers(0, 4, self.rows), tuple("abcd"))
        columns = [Variable(f"x{k}", values) for k, values in enumerate(x[:-1])]
        return TableSource(id="table", title="table", table=DataTable((*columns, group, response)))


SHAPES = {
    "small": Shape(24, 3),
    "usual": Shape(700, 9),
    "tenfold": Shape(7_000, 9),
    "long": Shape(100_000, 20),
    "wide": Shape(1_500, 500),
    "classes": Shape(4_000, 9, classes=150),
    "ties": Shape(100_000, 20, has_ties=True),
}


class Timing(NamedTuple):
    """`seconds` is projected from the progress made, unless the run `is_finished`.

    `left_over` is how long work went on unseen once the run was stopped.
    """

    name: str
    seconds: float
    gap: float
    is_finished: bool
    left_over: float


def with_each_model(start, of_classes):
    kind = start.study.kinds().get("model")
    for name, model in kind.options.items() if kind else [("", None)]:
        if not kind:
            yield start
        elif suits(model, of_classes):
            project = start.changed({"model": name})
            yield project
            if name == "knn" and start.study.uses_data:
                yield project.changed({"model.metric": "chebyshev"})


def starts(shape_name):
    """Each study on the shape, with each kind of response that it takes."""
    shape = SHAPES[shape_name]
    for of_classes in (True, False)[: 1 if shape_name == "classes" else 2]:
        source = shape.table(of_classes)
        for study in STUDIES:
            project = Project(study).opened(source)
            if study == "metrics":
                project = project.changed({"source": "regression"})
            if study == "regression" and of_classes:
                project = project.changed({"positive": "c000"})
            if project.study.uses_data and project.data.id == source.id:
                yield project, of_classes
    if shape.columns < 10 and shape.classes == 3:
        yield Project("bias-variance").changed({"n": max(shape.rows // 7, 15)}), False
        for study in ("knn", "resampling", "ensembles"):
            yield Project(study).changed({"data": "moons", "data.size": shape.rows // 7}), True


def cases(shape_name, all_views):
    for start, of_classes in starts(shape_name):
        for project in with_each_model(start, of_classes):
            for view in project.views() if all_views else [project]:
                model = getattr(view.study, "model", None)
                words = [
                    shape_name,
                    view.study_id,
                    view.study.view,
                    model.id if model else "",
                    getattr(model, "metric", ""),
                    "of-classes" if of_classes else "of-numbers",
                    view.data.id if view.study.uses_data else "",
                ]
                yield " ".join(filter(None, words)), view


def stopwatch():
    """Yields the time since it last did, less any time in which other programs had the cores."""
    wall, used = time.perf_counter(), time.process_time()
    while True:
        before, (wall, used) = (wall, used), (time.perf_counter(), time.process_time())
        yield min(wall - before[0], used - before[1])


def timed(name, project, budget):
    """Building the last draft counts as one more silence."""
    cache.clear()
    laps, gaps, spent, reached, remaining = stopwatch(), [], 0, {}, None
    next(laps)
    with suppress(InputError):
        for step in project.run():
            gaps.append(next(laps))
            spent += gaps[-1]
            if not isinstance(step, Progress):
                lazy_result = step
                continue
            # The pace since the first progress towards this total leaves out the setting up.
            then, done = reached.setdefault(step.total, (spent, step.done))
            if spent > budget:
                pace = (spent - then) / (step.done - done) if step.done > done else 0
                remaining = pace * (step.total - step.done)
                break
        else:
            lazy_result()
    gaps.append(next(laps))
    wait_until_idle()
    return Timing(name, sum(gaps) + (remaining or 0), max(gaps), remaining is None, next(laps))


def warm_up():
    """Imports and compiled kernels are loaded once in a process, so no case should pay for them,
    nor for the collector's walks through them."""
    for name, project in cases("small", all_views=True):
        timed(name, project, 0.02)
    for name, project in cases("long", all_views=False):
        if name.startswith("long knn boundary knn"):
            timed(name, project, 0.1)
    gc.freeze()


def rows():
    warm_up()
    for shape in SHAPES:
        found = [timed(*case, BUDGET) for case in cases(shape, all_views=shape == "usual")]
        for each in sorted(found, key=lambda each: -each.seconds)[:3]:
            about = "" if each.is_finished else "about "
            yield f"| Slowest: {each.name} | {about}{each.seconds:.2f} s | | | |"
        worst = max(found, key=lambda each: each.gap)
        work = f"Longest silence in {len(found)} cases: {worst.name}"
        yield under(work, 1e3 * worst.gap, 100, "ms")
        worst = max(found, key=lambda each: each.left_over)
        yield under(f"Most work left by a stop: {worst.name}", 1e3 * worst.left_over, 2_000, "ms")


if __name__ == "__main__":
    warm_up()
    for shape in SHAPES:
        for name, project in cases(shape, all_views=True):
            if {*sys.argv[2:]} <= {*name.split()}:
                each = timed(name, project, float(sys.argv[1]))
                mark = " " if each.is_finished else "~"
                print(f"{mark}{each.seconds:8.2f} s {1e3 * each.gap:6.0f} ms  {name}", flush=True)
