"""The Compare view: a leaderboard of models on the same splits, each tested against the best."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace

import numpy as np

from learnscope.engine.core.formatting import shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.estimate import Estimate
from learnscope.engine.evaluation.leaderboard import EntryScores, shown_measures
from learnscope.engine.evaluation.measures import LEAST_PROBABILITY, Measure, log_losses
from learnscope.engine.evaluation.roc import ThresholdCounts, macro_roc
from learnscope.engine.results.marks import ColourRole, Line, Mark, Points, Rule, segments
from learnscope.engine.results.result import Axis, Layout, Note, Plot, Result, Value, padded
from learnscope.engine.settings.base import Changes
from learnscope.engine.studies.resampling.ranking import Ranking
from learnscope.engine.studies.resampling.setup import ResamplingSetup

_LONGEST_NAME = 26


def show(
    setup: ResamplingSetup,
    measure: Measure,
    actions: dict[str, Changes],
    scores: Sequence[EntryScores],
) -> Result:
    """Ranked by `measure`. `actions` are the buttons that concern the whole table."""
    ranking, ranked_setup = Ranking(setup, scores, measure), replace(setup, measure=measure)
    best = ranking.rows[0]
    name = None if np.isnan(best.value(measure)) else best.entry.title
    values = [
        ranked_setup.measure_value,
        Value("estimate", _("Estimate"), best.value(measure)),
        Value("best", _("Best model"), name),
    ]
    estimates = [row.estimates[measure.name] for row in scores if measure.name in row.estimates]
    notes = [
        *_tuning_notes(scores),
        *ranked_setup.notes(*estimates),
        *map(Note, _measure_remarks(ranking)),
        *(_failure_note(row) for row in scores if row.failure),
    ]
    plots = [_differences(ranking), *_roc(setup, scores)]
    return Result(values, plots, [ranking.table(actions)], notes, Layout.TABLES_ABOVE)


def _failure_note(row: EntryScores) -> Note:
    text = _("{model} has no score: {reason}").format(model=row.entry.title, reason=row.failure)
    return Note(text)


def _tuning_notes(scores: Sequence[EntryScores]) -> list[Note]:
    text = _(
        "Tuned models are scored by tuning afresh inside each split. "
        "The winner of many is still a little flattered."
    )
    return [Note(text)] if any(row.entry.tuning for row in scores) else []


def _measure_remarks(ranking: Ranking) -> Iterator[str]:
    setup, scored = ranking.setup, [row for row in ranking.rows if row.estimates]
    shown = shown_measures(setup.scheme, setup.measure)
    if setup.scheme.is_bootstrap:
        yield _("The bootstrap gives one measure at a time. Choose k-fold to see several.")
    elif log_loss := shown.get("log_loss"):
        reasons = (log_loss.why_undefined_for(row.entry.model) for row in scored)
        yield from filter(None, dict.fromkeys(reasons))
        if any(_rules_out_the_truth(setup, row.estimates.get("log_loss")) for row in scored):
            yield _(
                "Some models give a row’s true class a probability of 0. "
                "Log loss counts that as 36, not infinity, and a few such rows dominate it."
            )
    pooled = {name for row in scored for name, each in row.estimates.items() if each.is_pooled}
    if (
        "auc" in pooled
        and ranking.measure.name != "auc"
        and setup.scheme.count(len(setup.data)) > 1
    ):
        yield _("A pooled AUC is biased low.")


def _rules_out_the_truth(setup: ResamplingSetup, estimate: Estimate | None) -> bool:
    if estimate is None:
        return False
    losses = log_losses(setup.data.y[estimate.rows], estimate.predictions.by_class)
    return bool(losses.max() >= -np.log(LEAST_PROBABILITY))


def _short_name(row: EntryScores) -> str:
    return shortened(row.entry.title, _LONGEST_NAME)


def _differences(ranking: Ranking) -> Plot:
    places = np.arange(float(len(ranking.tests)))
    mean, low, high, _p = np.reshape(list(map(astuple, ranking.tests.values())), (-1, 4)).T
    marks = [
        Rule("zero", "x", 0, colour=ColourRole.NOISE, stroke="dashed"),
        Line(
            "intervals",
            *segments(low, places, high, places),
            colour=ColourRole.FIT,
            label="" if np.isnan(low).all() else _("95 % interval, corrected"),
        ),
        Points("means", mean, places, size=9, colour=ColourRole.FIT),
    ]
    x = Axis(
        _("Difference in {measure}").format(measure=ranking.label),
        *padded([*mean, *low, *high, 0], 0.12),
    )
    y = Axis(
        "",
        -0.7,
        max(len(places), 1) - 0.3,
        flipped=True,
        ticks=tuple(zip(places, map(_short_name, ranking.tests), strict=True)) or ((0, ""),),
    )
    title = _("Against the best, {model}").format(model=_short_name(ranking.rows[0]))
    return Plot("differences", title, x, y, marks)


def _roc(setup: ResamplingSetup, rows: Sequence[EntryScores]) -> list[Plot]:
    data, positive, marks = setup.data, setup.measure.positive, list[Mark]()
    if not data.rows.classes or setup.scheme.is_bootstrap:
        return []
    for colour, row in enumerate(rows):
        if (estimate := row.estimates.get("auc")) is None:
            continue
        scores, name = estimate.predictions.by_class, _short_name(row)
        rankings = [
            ThresholdCounts.of(scores[k, 0], data.y[estimate.rows] == k)
            for k in setup.measure.positive_classes
        ]
        if drawn := [each for each in rankings if each.has_both_classes]:
            x, y = macro_roc(drawn) if positive is None else drawn[0].roc_at(drawn[0].vertices)
            marks.append(Line(f"roc {colour}", x, y, colour=colour, width=1.6, label=name))
    title = _("Macro-averaged ROC curves, out of fold")
    if positive is not None:
        title = _("ROC curves for “{name}”, out of fold").format(name=data.rows.classes[positive])
    return [
        Plot(
            "roc",
            title,
            Axis(_("1 − specificity"), -0.03, 1.03),
            Axis(_("Sensitivity"), -0.03, 1.03),
            marks,
        )
    ]
