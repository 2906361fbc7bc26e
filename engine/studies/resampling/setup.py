"""What every view of the Resampling study starts from, and the values and notes they share."""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.estimate import Estimate
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.evaluation.scores import Score
from learnscope.engine.evaluation.selection import standard_errors
from learnscope.engine.evaluation.splits import ResamplingScheme
from learnscope.engine.results.result import Note, Value
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.resampling.pools import unseen_levels


@dataclass(frozen=True, eq=False)
class Setup:
    """The rows, how they are split, and what is measured."""

    pool: ResamplingData
    scheme: ResamplingScheme
    score: Score
    data_notes: tuple[Note, ...]

    @property
    def label(self) -> str:
        return self.score.label(self.pool.rows.classes)

    @property
    def measure(self) -> Value:
        macro = _("The mean over the classes, each set against the rest.")
        return Value("measure", _("Measure"), self.label, help=macro * self.score.is_macro)

    def values(self, found: Estimate, place: int = 0) -> list[Value]:
        error = standard_errors(found.sd, self.scheme, len(self.pool))[place]
        why = _("A single split, or pooled predictions, have no spread.")
        no_spread = why if np.isnan(error) else ""
        why = _("Undefined: for these test rows and predictions, the measure divides by 0.")
        undefined = why if len(found.scores) and np.isnan(found.value[place]) else ""
        return [
            self.measure,
            Value("estimate", _("Estimate"), found.value[place], help=undefined),
            Value("sd", _("SD over splits"), found.sd[place], help=no_spread),
            Value("standard_error", _("Standard error"), error, help=no_spread),
            Value(
                "training",
                _("On its own rows"),
                found.training[place],
                help=_("Optimistic: the model is fitted to the same rows."),
            ),
            Value("splits", _("Splits"), len(found.scores)),
        ]

    def notes(self, *found: Estimate) -> list[Note]:
        texts = list(_about_splits(self.pool, self.scheme))
        if self.scheme.count(len(self.pool)) > 1 and any(each.is_pooled for each in found):
            text = _(
                "Some splits cannot have this measure, so all out-of-fold predictions are pooled."
            )
            texts.append(
                text + (" " + _("A pooled AUC is biased low.")) * (self.score.name == "auc")
            )
        if any(map(self._skips_a_class, found)):
            texts.append(_("A class whose measure is undefined is left out of that average."))
        return [*map(Note, texts), *self.data_notes]

    def _skips_a_class(self, found: Estimate) -> bool:
        if not found.is_pooled:
            return False
        actual, guess = self.pool.y[found.rows], found.guess
        undefined = np.isnan(self.score.parts(actual, guess.values, guess.probabilities))
        return bool((undefined.any(axis=1) & ~np.isnan(found.value)).any())


@cached
def _about_splits(pool: ResamplingData, scheme: ResamplingScheme) -> list[str]:
    return [*scheme.notes(pool.rows), *unseen_levels(pool, scheme.splits(pool.rows))]
