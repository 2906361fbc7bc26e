"""What every view of the Resampling study starts from, and the values and notes they share."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.estimate import Estimate
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.evaluation.measures import Measure
from learnscope.engine.evaluation.splits import ResamplingScheme, Split
from learnscope.engine.models.base import Model
from learnscope.engine.results.result import Note, Value
from learnscope.engine.runtime.cache import cached

# A level with more rows is as good as certain to be among the training rows.
_RARE, _SPLITS_CHECKED = 20, 1_000


@dataclass(frozen=True, eq=False)
class ResamplingSetup:
    """The rows, how they are split, and what is measured."""

    data: ResamplingData
    scheme: ResamplingScheme
    measure: Measure
    data_notes: tuple[Note, ...]

    @property
    def label(self) -> str:
        return self.measure.label(self.data.rows.classes)

    @property
    def measure_value(self) -> Value:
        macro = _("The mean over the classes, each set against the rest.")
        return Value("measure", _("Measure"), self.label, help=macro * self.measure.is_macro)

    def standard_errors(self, estimate: Estimate) -> Floats:
        return self.scheme.standard_error(estimate.sd, len(self.data))

    def values(self, estimate: Estimate, place: int = 0) -> list[Value]:
        """The headline values of an estimate, at this place among its steps."""
        error = self.standard_errors(estimate)[place]
        why = _("A single split, or pooled predictions, have no spread.")
        no_spread = why if np.isnan(error) else ""
        why = _("Undefined: for these test rows and predictions, the measure divides by 0.")
        undefined = why if len(estimate.scores) and np.isnan(estimate.value[place]) else ""
        return [
            self.measure_value,
            Value("estimate", _("Estimate"), estimate.value[place], help=undefined),
            Value("sd", _("SD over splits"), estimate.sd[place], help=no_spread),
            Value("standard_error", _("Standard error"), error, help=no_spread),
            Value(
                "training",
                _("On training rows"),
                estimate.training[place],
                help=_("Optimistic: the model is fitted to the same rows."),
            ),
            Value("splits", _("Splits"), len(estimate.scores)),
        ]

    def notes(self, *estimates: Estimate) -> list[Note]:
        """What the reader should know about the splits, these estimates and the data."""
        texts = list(_split_notes(self.data, self.scheme))
        if self.scheme.count(len(self.data)) > 1 and any(each.is_pooled for each in estimates):
            text = _(
                "Some splits cannot have this measure, so all out-of-fold predictions are pooled."
            )
            texts.append(
                text + (" " + _("A pooled AUC is biased low.")) * (self.measure.name == "auc")
            )
        if any(map(self._skips_a_class, estimates)):
            texts.append(_("A class whose measure is undefined is left out of that average."))
        return [*self._time_notes(), *self.data_notes, *map(Note, texts)]

    def _time_notes(self) -> list[Note]:
        if self.data.rows.times is None or self.scheme.follows_time(self.data.rows):
            return []
        text = _("These splits ignore the time, so models learn from later rows than they test on.")
        return [Note(text, {_("Split forward in time"): {"method": "forward"}}, is_warning=True)]

    def _skips_a_class(self, estimate: Estimate) -> bool:
        if not estimate.is_pooled:
            return False
        actual, predictions = self.data.y[estimate.rows], estimate.predictions
        undefined = np.isnan(self.measure.per_class(actual, predictions))
        return bool((undefined.any(axis=1) & ~np.isnan(estimate.value)).any())


@cached
def _split_notes(data: ResamplingData, scheme: ResamplingScheme) -> list[str]:
    return [*scheme.notes(data.rows), *_unseen_level_notes(data, scheme.splits(data.rows))]


def _unseen_level_notes(data: ResamplingData, splits: Iterable[Split]) -> list[str]:
    """A note if some split tests on a level that it never trained on."""
    rare = []
    for place, predictor in enumerate(data.rows.predictors):
        if predictor.levels:
            codes = data.rows.raw[:, place].astype(int)
            counts = np.bincount(codes)
            for code in np.flatnonzero((counts > 0) & (counts <= _RARE)):
                rare.append((predictor.name, predictor.levels[code], np.flatnonzero(codes == code)))
    for split in islice(splits, _SPLITS_CHECKED if rare else 0):
        for name, level, rows in rare:
            if not split.draws[rows].any() and split.is_test[rows].any():
                text = _(
                    "Some splits test on “{name}” = “{level}” without having trained on it. "
                    "It is imputed there."
                )
                return [text.format(name=name, level=level)]
    return []


def threshold_notes(*models: Model) -> list[Note]:
    """A threshold is the same in every split, though all the rows may have chosen it."""
    text = _("A threshold that was chosen on these rows flatters its model’s score a little.")
    return [Note(text)] if any(model.threshold is not None for model in models) else []
