"""What a report leads with: the data, and how well the model does on rows that it has not seen."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import format_number, listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.export.report import Chapter, Passage, warnings_of
from learnscope.engine.project.choices import Choices
from learnscope.engine.project.project import Project
from learnscope.engine.results.result import Result
from learnscope.engine.studies.registry import STUDIES
from learnscope.engine.studies.threshold import model_of

_RESAMPLING = "resampling"
_HONEST_VIEWS = ("estimate", "nested")
"""The other views of Resampling pick the best of several scores, or score no model."""


def summarised(project: Project) -> Project | None:
    """The tab that gives the current model's honest estimate, or None if there is no data.

    A model without test rows is handed to Resampling, so that it is scored as on any leaderboard.
    """
    tab = project.on(project.tab.with_upstream[-1].id).pinning(None)
    if not tab.study.uses_data or not (STUDIES[tab.study_id].upstream_title or tab.data.is_table):
        return None
    model = model_of(tab.study)
    if model is None or tab.study_id == _RESAMPLING or tab.study.has_test_rows(tab.data):
        return tab
    if tab.study.fits_as_resampled(model, tab.data):
        with suppress(InputError):  # the summary then says that there is no estimate
            return _resampled(tab)
    return tab


def _resampled(tab: Project) -> Project:
    changes = {"model": tab.entry, "view": "estimate"}
    if _RESAMPLING not in tab.studies:
        changes["seed"] = tab.flat()["seed"]
    there = tab.changed({"data": tab.data.id}).on(_RESAMPLING).pinning(None).changed(changes)
    if there.data != tab.data:
        return tab
    tuned = tab.choices.get(tab.study_id, Choices()).tuned
    chosen = replace(there.choices[_RESAMPLING], tuned=tuned)
    return replace(there, choices={**there.choices, _RESAMPLING: chosen})


def data_chapter(data: Source) -> Chapter:
    """The data's name, size, response and predictors, and how it was prepared."""
    values, lines = [(_("Data"), _(data.title))], []
    if isinstance(data, TableSource):
        values.append((_("Rows"), format_number(len(data.table))))
        if data.test:
            values.append((_("Test table"), data.test.title))
    with suppress(InputError):  # a table need not have a response
        names = list(data.predictor_levels)
        values += [(_("Response"), data.response_name), (_("Predictors"), str(len(names)))]
        if names:
            lines.append(_("Predictors: {names}.").format(names=listing(names, 30)))
        lines += data.preparation_notes if isinstance(data, TableSource) else ()
    return Chapter(_("The data"), values, passages=[Passage(line, "quiet") for line in lines])


def estimate_chapters(tab: Project, result: Result, warnings: Sequence[str]) -> Iterator[Chapter]:
    """Of a tab from `summarised`. With `warnings` on the model, nothing is called honest."""
    model, is_resampled = model_of(tab.study), tab.study_id == _RESAMPLING
    if model is None or (is_resampled and tab.study.view not in _HONEST_VIEWS):
        return
    found, values = {each.key: each for each in result.values}, [(_("Model"), model.full_name)]
    if is_resampled:
        if tab.study.view == "nested":
            values = [(_("Model"), _("{model}, tuned").format(model=_(model.title)))]
        values.append((found["measure"].text, found["estimate"].text))
        extras, how = ["standard_error"], _resampling_words(tab)
    elif "test_error" in found and found["test_error"].value is not None:
        is_partial = "members_used" in found and found["members_used"].value != model.complexity
        extras, how = [*["members_used"] * is_partial, "test_error"], _test_words(tab.data)
    else:
        extras, how = [], _("There are no test rows, so every score here is of the training rows.")
    values += [(found[key].label, found[key].text) for key in extras if key in found]
    formula = _("Formula: {formula}").format(formula=model.formula) if model.formula else ""
    yield Chapter(
        _("Honest estimate") if extras and not warnings else _("Estimate"),
        values,
        notes=warnings_of(result, warnings),
        passages=[Passage(line, "quiet") for line in (how, formula) if line],
    )


def _resampling_words(tab: Project) -> str:
    states, texts = tab.control_states(), tab.shown_settings()
    details = [
        f"{_(kind.label)}: {texts[key]}"
        for key, kind, _value in tab.walk()
        if key in ("method", "folds", "repeats", "holdout", "samples", "seed")
        and (key == "seed" or key not in states or not states[key].hidden)
    ]
    return _("Estimated by resampling. {settings}.").format(settings=" · ".join(details))


def _test_words(data: Source) -> str:
    if data.has_population:
        return _("Scored on a fresh sample from the same population.")
    if data.has_test_table:
        return _("Scored on the test rows, which the model was not fitted to.")
    return _("Scored on a holdout, which the model was not fitted to.")
