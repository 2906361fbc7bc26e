"""A plan as a Python script."""

from learnscope.engine.export.code import plan
from learnscope.engine.export.code.python.bias_variance import write_decomposition
from learnscope.engine.export.code.python.bootstrap import write_statistic
from learnscope.engine.export.code.python.description import write_description
from learnscope.engine.export.code.python.fitting import write_fit
from learnscope.engine.export.code.python.metrics import write_metrics
from learnscope.engine.export.code.python.resampling import write_resampling
from learnscope.engine.export.code.python.source import Source

FORMATS = {"csv", "excel", "stata"}


def write(job: plan.Plan) -> str:
    out = Source()
    match job:
        case plan.Fit():
            write_fit(out, job)
        case plan.Resample():
            write_resampling(out, job)
        case plan.Statistic():
            write_statistic(out, job)
        case plan.Decompose():
            write_decomposition(out, job)
        case plan.Judge():
            write_metrics(out, job)
        case plan.Describe():
            write_description(out, job)
    return out.text()
