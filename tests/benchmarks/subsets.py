"""The best subset of every size, against R's leaps."""

from functools import partial

import numpy as np

from learnscope.engine.data.problem import problem
from learnscope.engine.models.linear.triangle import Triangle
from learnscope.engine.models.reduction.models import Subset
from learnscope.engine.models.reduction.subsets import best
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import run_to_end
from tests.benchmarks.measure import faster, seconds
from tests.benchmarks.r_peer import has_r, skipped, time_in_r
from tests.support import project

LEAPS = "summary(regsubsets(x, y, nvmax = ncol(x)))$rss"


def rows():
    if not has_r("leaps"):
        yield skipped("Best subsets")
        return
    hitters = problem(project("regression", data="hitters", target="Salary").data, False, 0, 1).rows
    yield compared("Hitters", Subset().terms(hitters).columns(hitters.x), hitters.y)
    random = np.random.default_rng(1)
    x = random.normal(size=(500, 30)) + random.normal(size=(500, 1))
    noise = 3 * random.normal(size=500)
    yield compared("ten of them useful", x, x[:, :10] @ random.normal(size=10) + noise)
    yield compared("none of them useful", x, noise)


def compared(name, x, y):
    ours = partial(searched, x, y)
    answer, peer = time_in_r(LEAPS, setup="library(leaps)", runs=9, x=x, y=y)
    np.testing.assert_allclose(ours()[1:], answer)
    work = f"Best subsets, {len(x)} × {x.shape[1]}, {name}"
    return faster(work, seconds(ours, 9), "leaps", peer, 2)


def searched(x, y):
    cache.clear()
    return run_to_end(best(Triangle.of(x, y), x.shape[1], x.shape[1])).rss
