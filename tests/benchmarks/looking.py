"""The views of the Data tab, on a large table."""

from functools import partial

import numpy as np
import pandas as pd

from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.project.project import Project
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import run_to_end
from learnscope.engine.studies.data.correlations import correlate
from tests.benchmarks.measure import faster, seconds, under
from tests.support import result_of


def rows():
    random = np.random.default_rng(1)
    x = random.normal(size=(10, 10**6))
    x[random.random(x.shape) < 0.01] = np.nan
    numbers = tuple(Variable(f"x{k}", values) for k, values in enumerate(x))
    ours = seconds(partial(afresh, lambda: run_to_end(correlate(numbers))), 3)
    peer = seconds(pd.DataFrame(x.T).corr, 3)
    yield faster("Correlations of 10⁶ × 10, with gaps", ours, "pandas", peer, 1)

    classes = Variable("y", random.integers(3, size=10**6).astype(float), ("a", "b", "c"))
    source = TableSource(id="large", title="large", table=DataTable((*numbers[:9], classes)))
    for view in Project("data").opened(source).views():
        time = seconds(partial(afresh, partial(result_of, view)), 3)
        yield under(f"Data tab on 10⁶ × 10, uncached: {view.study.view}", 1e3 * time, 1000, "ms")


def afresh(work):
    cache.clear()
    work()
