"""Bootstrap standard errors of coefficients, against R's `boot`."""

import numpy as np

from learnscope.engine.evaluation.coefficient_bootstrap import GlmRefits
from learnscope.engine.evaluation.replicates import Resampler, replicate
from learnscope.engine.models.linear.glm import logistic
from learnscope.engine.models.linear.least_squares import least_squares
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import run_to_end
from tests.benchmarks.measure import faster, seconds
from tests.benchmarks.r_peer import has_r, skipped, time_in_r
from tests.support import column, project, run

SAMPLES = 1_000
AUTO = {"data": "auto_mpg", "target": "mpg", "features": "horsepower"}
IN_R = """
set.seed(1)
apply(boot(frame, function(d, i) coef({fit}), R = {samples})$t, 2, sd)
"""


def rows():
    work = f"{SAMPLES:,} bootstrap fits of mpg ~ horsepower, 392 rows"
    if not has_r("boot"):
        yield skipped(work)
        return
    data = project("regression", **AUTO).data
    x, y = (data.typed.by_name[name].values[data.usable_rows] for name in ("horsepower", "mpg"))
    theirs, peer = in_r("lm(y ~ x, d, subset = i)", x, y)
    yield compared(work, lambda: errors(least_squares, x, y), theirs, "boot with lm", peer, 50)
    yield compared(f"{work}, the whole run", whole_run, theirs, "boot with lm", peer, 20)

    is_thrifty = 1.0 * (y > np.median(y))
    theirs, peer = in_r("glm(y ~ x, binomial, d, subset = i)", x, is_thrifty)
    yield compared(
        f"{SAMPLES:,} bootstrap fits of a logistic regression, 392 rows",
        lambda: errors(lambda *rows: run_to_end(logistic(*rows)), x, is_thrifty),
        theirs,
        "boot with glm",
        peer,
        10,
    )


def errors(solve, x, y):
    refits = GlmRefits(solve(x[:, None], y), x[:, None], Resampler(len(y)))
    return refits.reported(run_to_end(replicate(refits, SAMPLES, 1))).standard_errors


def whole_run():
    cache.clear()
    result = run("regression", view="bootstrap", samples=SAMPLES, **AUTO)
    return column(result["tables"]["bootstrap"], "std_error")


def in_r(fit, x, y):
    work = IN_R.format(fit=fit, samples=SAMPLES)
    return time_in_r(work, "library(boot); frame <- data.frame(x, y)", x=x, y=y)


def compared(work, ours, theirs, peer_name, peer, target):
    # The two draw different resamples, so each standard error has a chance error of about 3 %.
    np.testing.assert_allclose(ours(), theirs, rtol=0.12)
    return faster(work, seconds(ours), peer_name, peer, target)
