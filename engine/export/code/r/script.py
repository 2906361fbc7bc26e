"""From a plan to its script in R."""

import re

from learnscope.engine.export.code import plan
from learnscope.engine.export.code.r.bias_variance import decompose
from learnscope.engine.export.code.r.fits import FitCode
from learnscope.engine.export.code.r.metrics import judge
from learnscope.engine.export.code.r.resampling import ResampleCode
from learnscope.engine.export.code.r.summaries import describe, statistic
from learnscope.engine.export.code.r.syntax import Draft, vector, wrapped
from learnscope.engine.models.r_code import lines_of

FORMATS = {"csv", "excel"}
_WITH_R = {"MASS", "boot", "class", "nnet", "rpart", "splines"}
_DRAWS = re.compile(r"\b(sample|runif|rnorm|ranger|knn|boot|multinom)\(|\"random\"")
_LARGEST_SEED = 2**31 - 1


def write(planned: plan.Plan) -> str:
    draft = _draft(planned)
    body = "\n\n".join(filter(None, draft.sections))
    others = sorted({*draft.needs, *["readxl"] * ("readxl::" in body)} - _WITH_R)
    opening = lines_of(
        f"# Once: install.packages({vector(others)})" * bool(others),
        *(f"library({name})" for name in sorted(draft.needs)),
        f"set.seed({_signed(draft.seed)})" * bool(_DRAWS.search(body)),
    )
    return wrapped("\n\n".join(filter(None, [opening, body]))) + "\n"


def _draft(planned: plan.Plan) -> Draft:
    match planned:
        case plan.Fit():
            return FitCode(planned).draft()
        case plan.Resample():
            return ResampleCode(planned).draft()
        case plan.Statistic():
            return statistic(planned)
        case plan.Decompose():
            return decompose(planned)
        case plan.Judge():
            return judge(planned)
        case plan.Describe():
            return describe(planned)


def _signed(seed: int) -> int:
    """R takes the same 32 bits as a signed number."""
    return seed if seed <= _LARGEST_SEED else max(seed - 2**32, -_LARGEST_SEED)
