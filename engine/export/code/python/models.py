"""A model's own line, with what it takes to feed it a data frame and to apply its threshold."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from learnscope.engine.core.i18n import _
from learnscope.engine.data.formulas.parsing import right_side
from learnscope.engine.export.code.plan import Learner
from learnscope.engine.export.code.python.data import Frame
from learnscope.engine.export.code.python.formulas import FormulaWriter
from learnscope.engine.export.code.python.rows import Roles
from learnscope.engine.export.code.python.source import Source, no_equivalent
from learnscope.engine.models.base import Model
from learnscope.engine.models.code import Line, Use, call, pipeline, standardised

_ROUND_CENTRE = "Learnscope takes powers about a round number near the mean, so digits differ."
_ENCODERS = {
    "dummies": '{"drop_first": True, "dtype": float}',
    "indicators": '{"dtype": float}',
}


def estimator_of(out: Source, frame: Frame, learner: Learner) -> Line:
    """The estimator that takes the learner's predictors as they are in the table."""

    def whole(part: Model, use: Use) -> Line:
        names = [each.name for each in use.predictors]
        if part.threshold is not None or learner.formula:
            raise no_equivalent(_("a vote under a formula, or of voters with thresholds"))
        formula = right_side(part.formula, names) if part.formula else None
        return estimator_of(out, frame, Learner(part, use, formula))

    model, use = learner.model, replace(learner.use, whole=whole)
    line = model.in_python(use)
    if not line.code:
        raise no_equivalent(_(model.title))
    is_penalised = line.degree > 1 and not line.with_inference
    line = line.but(_ROUND_CENTRE, is_penalised)
    if line.degree != 1 and len(use.predictors) == 1 and not (use.has_categories or model.formula):
        return _with_powers(line)
    if learner.formula or line.degree != 1:
        if line.inputs == "table" and use.has_categories and model.id != "baseline":
            raise no_equivalent(_("this model with a formula of categories"))
        if learner.formula and not learner.formula.has_intercept and line.with_inference:
            raise no_equivalent(_("resampling a formula without an intercept"))
        terms = FormulaWriter(out, frame).right_side(learner, line)
        return pipeline(call("Terms", terms), line) if terms != "1" else _mean(use)
    if use.has_categories and line.inputs in _ENCODERS:
        encoder = f"FunctionTransformer(pd.get_dummies, kw_args={_ENCODERS[line.inputs]})"
        return pipeline(Line(encoder), line)
    return line


def _mean(use: Use) -> Line:
    return call(f"sklearn.dummy.Dummy{'Classifier' if use.classes else 'Regressor'}")


def _with_powers(line: Line) -> Line:
    if not line.degree:
        return call("sklearn.dummy.DummyRegressor")
    powers = call("sklearn.preprocessing.PolynomialFeatures", line.degree, include_bias=False)
    if not line.with_inference:
        return standardised(powers, line)
    # High powers stay well-conditioned between −1 and 1.
    return pipeline(call("sklearn.preprocessing.MinMaxScaler", (-1, 1)), powers, line)


@dataclass(frozen=True)
class Estimators:
    """Writes the estimators of one sample. With `fills`, each fills gaps from its training rows."""

    out: Source
    roles: Roles
    fills: bool = False

    def line(self, learner: Learner, with_threshold: bool = True) -> Line:
        sample = self.roles.sample
        if sample.exposure:
            raise no_equivalent(_("an exposure outside Regress and classify"))
        line = estimator_of(self.out, self.roles.frame, learner)
        if learner.use.predictors != sample.predictors and not learner.formula:
            names = [each.name for each in learner.use.predictors]
            line = pipeline(Line(f"FunctionTransformer(lambda X: X[{names!r}])"), line)
        if self.fills and sample.imputed:
            line = pipeline(call("FillGaps"), line)
        model, positive = learner.model, self.roles.positive
        if model.threshold is None or not with_threshold:
            return line
        threshold = model.threshold
        if learner.use.classes > 2 or not (model.has_probabilities or 0 < threshold < 1):
            raise no_equivalent(_("a threshold among more than two classes"))
        if not model.has_probabilities:  # its score is the logistic function of twice its margin
            threshold = math.log(threshold / (1 - threshold)) / 2
        fixed = "sklearn.model_selection.FixedThresholdClassifier"
        return call(fixed, line, threshold=threshold, pos_label=positive)

    def define(self, learner: Learner, with_threshold: bool = True) -> None:
        self.out.take(line := self.line(learner, with_threshold))
        self.out.add(f"model = {line}")

    def scores(self, learner: Learner, model: str, x: str) -> str:
        """The positive class's score for each row of `x`."""
        place = sorted(self.roles.classes).index(self.roles.positive)
        if learner.model.has_probabilities:
            return f"{model}.predict_proba({x})[:, {place}]"
        if learner.use.classes > 2:
            return f"softmax({model}.decision_function({x}), axis=1)[:, {place}]"
        return f"expit({2 if place else -2} * {model}.decision_function({x}))"


def define_candidates(
    out: Source, name: str, learners: Sequence[Learner], lines: Sequence[Line]
) -> None:
    """A dict of estimators by their settings: a comprehension, if they differ in nothing else."""
    out.take(*lines)
    cells = [tuple(each.cell.values()) for each in learners]
    names = [key.replace(".", "_") for key in learners[0].cell]
    axes = [[*dict.fromkeys(values)] for values in zip(*cells, strict=True)]
    tokens = [re.split(r"((?<=[=( ])(?:[\d.e+-]+|'[\w-]+')(?=[,)]))", line.code) for line in lines]
    by_axis = {
        tuple(map(repr, values)): n
        for n, values in zip(names, zip(*cells, strict=True), strict=True)
    }
    places = [*zip(*tokens, strict=False)]
    template = [each[0] if len({*each}) == 1 else by_axis.get(each) for each in places]
    is_regular = len({*map(len, tokens)}) == 1 and cells == [*itertools.product(*axes)]
    if is_regular and None not in template and names:
        loops = " ".join(f"for {n} in {_values(axis)}" for n, axis in zip(names, axes, strict=True))
        key = names[0] if len(names) == 1 else f"({', '.join(names)})"
        out.add(f"{name} = {{{key}: {''.join(map(str, template))} {loops}}}")
        return
    keys = [cell[0] if len(cell) == 1 else cell for cell in cells]
    pairs = (f"{key!r}: {line}" for key, line in zip(keys, lines, strict=True))
    out.add(f"{name} = {{{', '.join(pairs)}}}")


def _values(values: list[object]) -> str:
    first = values[0]
    if type(first) is int and len(values) > 3 and values == [*range(first, first + len(values))]:
        return f"range({first}, {first + len(values)})"
    return repr(values)
