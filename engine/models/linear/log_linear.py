"""Log-linear models: a Poisson GLM on the cells of a contingency table."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError, errors_within
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.rows import Predictor, Rows
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.models.base import FittedModel, Model, Path
from learnscope.engine.models.capabilities import Capability, Inference
from learnscope.engine.runtime.progress import run_to_end
from learnscope.engine.settings.fields import Number, Place

if TYPE_CHECKING:
    from learnscope.engine.data.problem import Problem
    from learnscope.engine.models.linear.fitted import LinearFit

_MOST_NUMBERS = 50


class LogLinear(Model):
    id = "loglinear"
    title = N_("Log-linear")
    capabilities = (
        Capability.REGRESSION
        | Capability.COUNTS_ONLY
        | Capability.CONTINGENCY_TABLE
        | Capability.COEFFICIENTS
        | Capability.INFERENCE
    )
    path = Path(
        "order",
        N_("Order"),
        N_("Order {}"),
        1,
        10,
        (1, 2, 3),
        (1, 2, 3, 4),
        larger_is_flexible=True,
        is_nested=True,
    )

    order: Annotated[
        int,
        Number(
            N_("Order"),
            1,
            10,
            whole=True,
            slider=(1, 4),
            help=N_("The most factors in one interaction. With 1, all are independent."),
            place=Place.MODEL,
        ),
    ] = 1

    def transform_problem(self, problem: "Problem") -> "Problem":
        """A numeric response counts the rows. A categorical one is one more factor."""
        from learnscope.engine.data.problem import RawRows
        from learnscope.engine.models.linear.contingency import contingency_table

        train = problem.train
        columns = [
            Variable(p.name, values, p.levels)
            for p, values in zip(problem.predictors, train.raw.T, strict=True)
        ]
        columns += [Variable(problem.response, train.y, problem.classes)] if problem.classes else []
        for column in columns:
            if column.levels is None and column.distinct > _MOST_NUMBERS:
                message = _(
                    "This model needs categories, and “{name}” has {count:,} different numbers."
                )
                raise InputError(
                    message.format(name=column.name, count=column.distinct), "features"
                )
        factors = [column.as_categories for column in columns]
        codes = np.column_stack([factor.values for factor in factors]).astype(int)
        sizes, given = [factor.distinct for factor in factors], None if problem.classes else train.y
        with errors_within("features"):
            cells, counts = contingency_table(codes, sizes, given)
        return replace(
            problem,
            predictors=tuple(Predictor(factor.name, factor.levels) for factor in factors),
            response=_("count") if problem.classes else problem.response,
            classes=(),
            train=RawRows(np.arange(len(cells)), cells.astype(float), counts),
            test=None,
        )

    def fit(self, rows: Rows) -> FittedModel:
        from learnscope.engine.models.linear.fitted import NestedFits

        return NestedFits(lambda order: _fit(rows, order), nbytes=rows.x.nbytes * 3**self.order)


def _fit(rows: Rows, order: int) -> "LinearFit":
    from learnscope.engine.models.linear.contingency import interaction_design
    from learnscope.engine.models.linear.fitted import LinearFit
    from learnscope.engine.models.linear.glm import poisson

    factors = rows.named_predictors
    sizes = [factor.width for factor in factors]

    def design(x: Floats) -> Floats:
        return interaction_design(cells(x), sizes, order)[0]

    def cells(x: Floats) -> Ints:
        return np.column_stack(
            [part.argmax(axis=1) for part in np.split(x, np.cumsum(sizes)[:-1], axis=1)]
        )

    with errors_within("model.order"):
        columns, terms = interaction_design(cells(rows.x), sizes, order)
    names = [
        " × ".join(f"{factors[f].name}: {(factors[f].levels or ())[k]}" for f, k in term)
        for term in terms
    ]
    core = Inference(run_to_end(poisson(columns, rows.y)), design, _("log {}"), _("Ratio"))
    return LinearFit([_("(intercept)"), *names], np.ones(len(names) + 1), core)
