"""The smoothing spline against R. Each pair must agree before it is timed."""

import numpy as np

from learnscope.engine.data.simulated.formula import formula
from learnscope.engine.data.simulated.streams import open_stream
from learnscope.engine.project.presets import preset
from learnscope.engine.project.project import Project
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import final_result, run_to_end
from tests.benchmarks.measure import faster, seconds
from tests.benchmarks.r_peer import has_r, skipped, time_in_r

WORK = "Bias–variance of the smoothing spline, preset `spline-moderate`, the whole run"
# R is spared the rest of the run: the noise-free fits, and the curves at 160 points.
LOOP = """
sapply(dfs, function(df) var(sapply(seq_len(nrow(x)), function(set)
  predict(smooth.spline(x[set, ], y[set, ], df = df, all.knots = TRUE), x0)$y)))
"""


def rows():
    if not has_r():
        yield skipped(WORK)
        return
    project = preset("bias-variance", "spline-moderate").applied(Project())
    study = project.study

    def ours():
        cache.clear()
        return run_to_end(final_result(project.run()))

    uniforms, normals = open_stream(study.generator, study.seed).rounds(
        study.repeats, study.n, study.n + 1
    )
    x = study.x_min + (study.x_max - study.x_min) * uniforms
    y = formula(study.function)(x) + study.noise * normals[:, : study.n]
    dfs = study.model.grid(study.n)
    variances, peer = time_in_r(LOOP, runs=1, x=x, y=y, dfs=np.array(dfs), x0=np.array([study.x0]))
    for row in ours().json()["tables"]["at_x0"]:
        # R's search stops a little short of the df, and further from 2, which it cannot reach.
        expected = variances[dfs.index(row["complexity"])] * (1 - 1 / study.repeats)
        np.testing.assert_allclose(row["variance"], expected, rtol=0.02)
    yield faster(WORK, seconds(ours, 15), f"`smooth.spline` at its {len(dfs)} df", peer, 20)
