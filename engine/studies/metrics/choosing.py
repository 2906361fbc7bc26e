"""The notes that lead the user to choose a model's threshold, and to do so on training rows."""

from collections.abc import Iterator

from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.roc import ThresholdCounts
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.cache import cached
from learnscope.engine.settings.base import Changes
from learnscope.engine.studies.metrics.binary import BinaryAnalysis
from learnscope.engine.studies.metrics.settings import OF_SCORES

_TO_TRAINING_ROWS = {"rows": "training", "view": "scores"}


def choosing_notes(analysis: BinaryAnalysis) -> Iterator[Note]:
    """For another tab's model: whose threshold is shown, and how to choose it."""
    if analysis.model is None or not (analysis.ranking and analysis.ranking.has_both_classes):
        return
    if analysis.cases.are_test_rows:
        yield from _on_test_rows(analysis)
    elif analysis.sets_model:
        yield from _on_training_rows(analysis, analysis.ranking)


def _on_test_rows(analysis: BinaryAnalysis) -> Iterator[Note]:
    if analysis.settings.view in OF_SCORES or analysis.settings.threshold is not None:
        text = _("These are test rows, so a threshold tried here does not change the model.")
        yield Note(text, {_("Choose it on training rows"): _TO_TRAINING_ROWS})


def _on_training_rows(analysis: BinaryAnalysis, ranking: ThresholdCounts) -> Iterator[Note]:
    assert analysis.model is not None
    if analysis.settings.threshold is not None:
        text = _("This threshold is not the model’s. Move it to set that.")
        yield Note(text, {_("Show the model’s"): {"threshold": analysis.model.threshold}})
    flattered = _("Measured on the scores that chose it, a threshold is a little flattered.")
    if analysis.settings.view in OF_SCORES:
        steps = {**_best_steps(ranking), _("Least cost"): analysis.least_cost}
        actions: dict[str, Changes] = {
            title: {"threshold": ranking.round_threshold_for(step)} for title, step in steps.items()
        }
        yield Note(_("This sets the model’s threshold.") + f" {flattered}", actions)
    elif analysis.model.threshold is not None and analysis.settings.view != "calibration":
        yield Note(flattered)


def _best_steps(ranking: ThresholdCounts) -> dict[str, int]:
    titles = _("Best accuracy"), _("Best F₁"), _("Youden’s J")
    return dict(zip(titles, _best_of(ranking), strict=True))


@cached
def _best_of(ranking: ThresholdCounts) -> tuple[int, int, int]:
    return ranking.least_cost(1, 1, most=1), ranking.best_f1(), ranking.best_youden()
