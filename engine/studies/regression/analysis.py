"""One model fitted to one table, with its predictions."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.problem import Problem, RawRows, problem
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables import roles
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.models.base import FittedModel, Model
from learnscope.engine.models.capabilities import (
    Capability,
    HasInference,
    Inference,
    prediction_cost,
)
from learnscope.engine.models.ensembles.base import Ensemble
from learnscope.engine.models.ensembles.voting import Vote
from learnscope.engine.models.predicting import in_blocks
from learnscope.engine.models.registry import MODELS
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Task


@dataclass(frozen=True, eq=False)
class Predicted:
    """For classes, `means` are the positive class's shares, and `winner` the predicted class."""

    means: Floats
    winner: Floats | None = None
    shares: Floats | None = None

    @classmethod
    def joined(cls, parts: "list[Predicted]") -> "Predicted":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        means, *rest = (
            None if each[0] is None else np.concatenate(each, axis=-1) for each in columns
        )
        assert means is not None
        return cls(means, *rest)


@dataclass(frozen=True, eq=False)
class Fitted:
    model: Model
    problem: Problem
    positive: int
    fit: FittedModel

    @property
    def step(self) -> float:
        return self.model.complexity

    @cached_property
    def inference(self) -> Inference | None:
        return self.fit.inference(self.step) if isinstance(self.fit, HasInference) else None

    @property
    def event(self) -> str:
        """The positive class with its column, as in “Direction = Up”."""
        return f"{self.problem.response} = {self.problem.classes[self.positive]}"

    def score_label(self, name: str) -> str:
        """What the model's share for the class of this name stands for."""
        return self.model.score_name.format(f"{self.problem.response} = {name}")

    @property
    def y_label(self) -> str:
        """What a prediction for one row, or for one unit of exposure, stands for."""
        problem = self.problem
        if problem.classes:
            return self.score_label(problem.classes[self.positive])
        is_rate = problem.train.exposure is not None
        return _("Rate of {name}").format(name=problem.response) if is_rate else problem.response

    @property
    def has_many_classes(self) -> bool:
        return len(self.problem.classes) > 2

    @property
    def curves_label(self) -> str:
        """With many classes there is a curve for each."""
        return self.score_label(_("each class")) if self.has_many_classes else self.y_label

    @property
    def linear_scale(self) -> str:
        """What the coefficients add up to: the response, its log, or the log odds of a class."""
        subject = f"({self.event})" if self.problem.classes else self.problem.response
        return self.inference.scale.format(subject) if self.inference else subject

    @property
    def coefficients_title(self) -> str:
        if not self.problem.classes:
            return _("Coefficients")
        return _("Coefficients for {event}").format(event=self.event)

    @property
    def row_label(self) -> str:
        return _("Cell") if self.model.has(Capability.CONTINGENCY_TABLE) else _("Row")

    def observed(self, part: RawRows) -> Floats:
        """The response on the scale of `Predicted.means`."""
        if self.problem.classes:
            return np.where(np.isnan(part.y), np.nan, part.y == self.positive)
        return part.y

    def predict(self, raw: Floats, exposure: Floats | None = None) -> Predicted:
        x = self.problem.encode(raw)
        if not self.problem.classes:
            return Predicted(
                self.fit.predict(x, [self.step]).values[0] * (1 if exposure is None else exposure)
            )
        votes = self.fit.predict(x, [self.step])
        return Predicted(
            votes.by_class[self.positive, 0], votes.values[0].astype(float), votes.by_class[:, 0]
        )

    def intervals(
        self, raw: Floats, level: float, exposure: Floats | None = None
    ) -> dict[str, tuple[Floats, Floats]]:
        """The `confidence` interval of the mean and the `prediction` one, where they exist."""
        if self.inference is None:
            return {}
        fit, columns = self.inference.fit, self.inference.columns(self.problem.encode(raw))
        found = {
            "confidence": fit.confidence_interval(
                columns, level, None if exposure is None else np.log(exposure)
            )
        }
        return found | (
            {"prediction": fit.prediction_interval(columns, level)} if fit.is_least_squares else {}
        )


@dataclass(frozen=True, eq=False)
class Analysis(Fitted):
    train: Predicted
    test: Predicted | None

    @cached_property
    def residuals(self) -> Floats:
        if self.inference:
            return self.inference.fit.residuals
        return self.observed(self.problem.train) - self.train.means


def takes_as_classes(model: Model, response: Variable) -> bool:
    """Two numbers are classes to a model that can take classes, members and all; else numbers."""
    if model.has(Capability.CONTINGENCY_TABLE):
        return response.levels is not None
    if response.levels is None and model.has(Capability.REGRESSION):
        members = [MODELS[name]() for name in model.voters] if isinstance(model, Vote) else []
        members += [model.single] if isinstance(model, Ensemble) and model.single else []
        if not all(member.has(Capability.CLASSIFICATION) for member in members):
            return False
    return model.has(Capability.CLASSIFICATION) and roles.holds_classes(response)


def why_unsuited(model: Model, data: TableSource) -> str:
    response = data.response
    names = {"model": _(model.title), "name": response.name, "count": response.distinct}
    if takes_as_classes(model, response):
        too_many = (
            model.has(Capability.INFERENCE)
            and response.distinct > 2
            and not model.has(Capability.CONTINGENCY_TABLE)
        )
        reason = _(
            "{model} regression needs two classes, and “{name}” has {count}. "
            "Pick a positive class to set against the rest."
        )
        return reason.format(**names) if too_many and not data.positive else ""
    if not model.has(Capability.REGRESSION):
        reason = _("{model} needs classes, and “{name}” has {count:,} different numbers.")
        return reason.format(**names)
    if response.levels is not None:
        return _("{model} needs a numeric response, and “{name}” holds categories.").format(**names)
    if model.has(Capability.COUNTS_ONLY) and not (response.is_whole and not response.span[0] < 0):
        reason = _("{model} needs counts, whole and not negative, which “{name}” does not hold.")
        return reason.format(**names)
    return ""


@cached_task
def analyse(data: TableSource, model: Model, holdout: float, seed: int) -> Task[Analysis]:
    if reason := why_unsuited(model, data):
        raise InputError(reason, "model")
    if not model.has(Capability.EXPOSURE) and data.exposure:
        data = data.changed(
            {
                "exposure": "",
                "features": [each.name for each in data.predictors],
                "target": data.response.name,
            }
        )
    if model.has(Capability.CONTINGENCY_TABLE):
        data, holdout = data.changed({"test": None}), 0
    posed = model.transform_problem(
        problem(data, takes_as_classes(model, data.response), holdout, seed)
    )
    posed, positive = _oriented(posed, data, model)
    model.check(len(posed.train))
    fit = yield from model.fitting(replace(posed.rows, seed=seed))
    fitted = Fitted(model, posed, positive, fit)
    train = yield from _predict(fitted, posed.train)
    test = (yield from _predict(fitted, posed.test)) if posed.test else None
    return Analysis(model, posed, positive, fit, train, test)


def _oriented(posed: Problem, data: TableSource, model: Model) -> tuple[Problem, int]:
    """With the positive class second where there are two, so that a fit gives its odds."""
    if not posed.classes:
        return posed, 0
    positive = roles.positive_class(posed.classes, data.response, data.positive)
    if not np.ptp(posed.rows.y):
        message = _("“{name}” has only one class in the rows that are used.")
        raise InputError(message.format(name=posed.response), "target")
    if len(posed.classes) > 2 and not model.has(Capability.INFERENCE):
        return posed, positive

    def relabelled(part: RawRows) -> RawRows:
        return replace(part, y=np.where(np.isnan(part.y), np.nan, part.y == positive))

    name = posed.classes[positive]
    other = (
        posed.classes[1 - positive]
        if len(posed.classes) == 2
        else _("not {name}").format(name=name)
    )
    test = None if posed.test is None else relabelled(posed.test)
    return replace(posed, classes=(other, name), train=relabelled(posed.train), test=test), 1


def _predict(fitted: Fitted, part: RawRows) -> Task[Predicted]:
    def predict(block: slice) -> Predicted:
        exposure = None if part.exposure is None else part.exposure[block]
        return fitted.predict(part.raw[block], exposure)

    cells = fitted.problem.rows.x.shape[1] + len(fitted.problem.classes)
    return Predicted.joined(
        (yield from in_blocks(predict, len(part), prediction_cost(fitted.fit), cells))
    )
