"""Naive Bayes: a normal curve for each number, and smoothed counts for each category."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.base import FittedModel, Model, OneClass, Steps
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.predictions import Predictions, softmax


class NaiveBayes(Model):
    """Pr(k | x) ∝ πₖ ∏ⱼ fₖⱼ(xⱼ): the predictors are taken as independent within each class."""

    id = "naive-bayes"
    title = N_("Naive Bayes")
    capabilities = Capability.CLASSIFICATION

    def fit(self, rows: Rows) -> FittedModel:
        from sklearn.naive_bayes import GaussianNB

        labels, codes, sizes = np.unique(rows.y, return_inverse=True, return_counts=True)
        if len(labels) == 1:
            return OneClass(labels, len(rows.classes))
        varies = np.ptp(rows.x, axis=0) > 0
        if not varies.any():
            raise InputError(_("This model needs a predictor that varies."), "model")
        predictors = rows.named_predictors
        levels = np.repeat([len(p.levels or ()) for p in predictors], [p.width for p in predictors])
        categorical, numeric = np.flatnonzero(levels), np.flatnonzero(varies & (levels == 0))
        counts = np.array(
            [rows.x[codes == k][:, categorical].sum(axis=0) for k in range(len(labels))]
        )
        # Laplace's correction keeps a level that a class never had from ruling that class out.
        log_shares = np.log((counts + 1) / (sizes[:, None] + levels[categorical]))
        numbers = rows.x[:, numeric]
        centre, scale = numbers.mean(axis=0), numbers.std(axis=0)
        normal = GaussianNB().fit((numbers - centre) / scale, rows.y) if len(numeric) else None
        return _FittedNaiveBayes(
            labels,
            len(rows.classes),
            np.log(sizes),
            categorical,
            log_shares,
            numeric,
            centre,
            scale,
            normal,
        )


@dataclass(frozen=True, eq=False)
class _FittedNaiveBayes:
    """`categorical` are the columns of levels, and `numeric` those of the numbers that vary."""

    labels: Ints
    classes: int
    log_sizes: Floats
    categorical: Ints
    log_shares: Floats
    numeric: Ints
    centre: Floats
    scale: Floats
    normal: Any

    def predict(self, x: Floats, steps: Steps) -> Predictions:
        logs = self.log_shares @ x[:, self.categorical].T
        if self.normal is None:
            logs += self.log_sizes[:, None]
        else:
            z = (x[:, self.numeric] - self.centre) / self.scale
            logs += self.normal.predict_joint_log_proba(z).T
        return Predictions.most_probable(softmax(logs)[:, None], self.labels, self.classes)

    def work(self, queries: int) -> int:
        return queries * (10 + len(self.numeric) * self.classes // 2)
