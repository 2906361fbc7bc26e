"""What every view of the Resampling study starts from, and the values and notes they share."""

from dataclasses import dataclass

import numpy as np

from engine.cache import cached
from engine.evaluation.choosing import standard_errors
from engine.evaluation.estimate import Estimate
from engine.evaluation.folds import Pool
from engine.evaluation.scores import Score
from engine.evaluation.splits import Plan
from engine.i18n import _
from engine.results import Note, Value
from engine.studies.resampling.pools import unseen_levels


@dataclass(frozen=True, eq=False)
class Setup:
    """The rows, how they are split, and what is measured."""

    pool: Pool
    plan: Plan
    score: Score
    data_notes: tuple[Note, ...]

    @property
    def measure(self) -> Value:
        return Value("measure", _("Measure"), _(self.score.label))

    def values(self, found: Estimate, place: int = 0) -> list[Value]:
        error = standard_errors(found.sd, self.plan, len(self.pool))[place]
        why = _("A single split, or pooled predictions, have no spread.")
        no_spread = why if np.isnan(error) else ""
        return [
            self.measure,
            Value("estimate", _("Estimate"), found.value[place], digits=4),
            Value("sd", _("SD over splits"), found.sd[place], help=no_spread),
            Value("standard_error", _("Standard error"), error, help=no_spread),
            Value(
                "training",
                _("On its own rows"),
                found.training[place],
                digits=4,
                help=_("Optimistic: the model is fitted to the same rows."),
            ),
            Value("splits", _("Splits"), len(found.scores)),
        ]

    def notes(self, *found: Estimate) -> list[Note]:
        texts = list(_about_splits(self.pool, self.plan))
        if any(each.is_pooled for each in found):
            text = _(
                "Some splits cannot have this measure, so all out-of-fold predictions are pooled."
            )
            texts.append(
                text + (" " + _("A pooled AUC is biased low.")) * (self.score.name == "auc")
            )
        return [*map(Note, texts), *self.data_notes]


@cached
def _about_splits(pool: Pool, plan: Plan) -> list[str]:
    return [*plan.notes(pool.rows), *unseen_levels(pool, plan.splits(pool.rows))]
