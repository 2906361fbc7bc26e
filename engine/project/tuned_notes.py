"""Where a tuned model is scored on rows that helped to choose its settings."""

from collections.abc import Iterator

from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.models.base import Model
from learnscope.engine.models.entries import ModelEntry
from learnscope.engine.project.kept import Kept
from learnscope.engine.project.tab import Tab
from learnscope.engine.results.result import Note
from learnscope.engine.studies.threshold import model_of


def settings_text(model: Model) -> str:
    """What `Choices.tuned` remembers a model by."""
    return ModelEntry(model.without_threshold()).text(complete=True)


def tuned_notes(kept: Kept, picked: str, tab: Tab) -> Iterator[Note]:
    """`picked` is the `settings_text` of the last tuned model that the tab was given, if any."""
    tuned = {each.as_member.model: each.name for each in kept if each.tuning}
    if not (tuned or picked):
        return
    names = [
        tuned.get(model, model.full_name)
        for model in map(Model.without_threshold, _scored_on_training_rows(tab))
        if model in tuned or (picked and settings_text(model) == picked)
    ]
    if names:
        text = _(
            "Tuned on the rows that score it here, and so flattered: {names}. "
            "For an honest score use a test table, or its own tuned row in Compare models."
        )
        quoted = [f"“{name}”" for name in dict.fromkeys(names)]
        yield Note(text.format(names=listing(quoted)), is_warning=True)


def _scored_on_training_rows(tab: Tab) -> tuple[Model, ...]:
    """The models, and their parts, whose scores come from folds or a holdout of those rows."""
    owner = tab.with_upstream[-1]
    study, data = owner.study, owner.data
    if not study.uses_data or (model := model_of(study)) is None:
        return ()
    if study.predicts_out_of_fold and not tab.upstream:
        return study.unnested_models(data)
    has_test_rows = study.has_test_rows(data)
    is_held_out = has_test_rows and data.is_table and not data.has_test_table
    is_out_of_fold = tab.upstream and (
        study.predicts_out_of_fold or not has_test_rows or tab.study.flat()["rows"] == "training"
    )
    if not (is_held_out or is_out_of_fold):
        return ()
    return model, *model.parts(study.predicts_classes(data))
