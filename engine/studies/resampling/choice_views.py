"""The views that choose a complexity or a sample size: Choose, Nested and Learning curve."""

from dataclasses import replace

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.learning_curve import LearningCurve
from learnscope.engine.evaluation.selection import GridScores
from learnscope.engine.evaluation.tuning import NestedEstimate
from learnscope.engine.models.base import Model
from learnscope.engine.results.marks import ColourRole, Points, Rule, Shape
from learnscope.engine.results.result import Axis, Column, Note, Plot, Result, Table, Value, padded
from learnscope.engine.studies.common.path_plots import (
    fitting_sides,
    focus_rule,
    path_axis,
    picks_step,
)
from learnscope.engine.studies.resampling.setup import ResamplingSetup
from learnscope.engine.studies.resampling.tune_plots import curves_with_errors, score_axis
from learnscope.engine.studies.resampling.tune_view import setting_columns


def _range_of(*parts: Floats) -> tuple[float, float]:
    return padded(np.concatenate(parts, axis=None), 0.12)


def validation_curve(setup: ResamplingSetup, model: Model, scores: GridScores) -> Result:
    """The estimate at each step of the path, with the best and the one-standard-error choice."""
    steps, (estimate,) = scores.grid.paths[0].steps, scores.estimates
    errors, x = scores.errors, np.array(steps, dtype=float)
    best, simplest = scores.best, scores.simplest
    is_defined, is_flexibility = not np.isnan(estimate.value[best]), model.path.is_flexibility
    within = _("Simplest within 1 SE") if is_flexibility else _("Fewest within 1 SE")
    picks: list[tuple[int | None, str, str, Shape]] = [
        (best if is_defined else None, "best", _("Best"), "ring"),
        (simplest, "one_se", within, "diamond"),
    ]
    # Where more members only steady a vote, the curve's best point is luck.
    offered = picks if is_flexibility else picks[1:]
    marks = [
        focus_rule(model.complexity),
        *curves_with_errors(x, estimate.training, estimate.value, errors),
    ]
    marks += [
        Points(key, x[[at]], estimate.value[[at]], size=13, shape=shape, label=label)
        for at, key, label, shape in offered
        if at is not None
    ]
    y = score_axis(setup.label, scores, with_training=True)
    axis = path_axis(model, x[0], x[-1])
    marks += fitting_sides(axis, y.high, model.path)
    plot = Plot(
        "curve",
        _("{model} along its path").format(model=_(model.title)),
        axis,
        y,
        marks,
        hint=_("Click the curve to use that step."),
        grab=picks_step(model.path, steps[-1]),
    )
    columns = [
        Column("step", _(model.path.label), steps),
        Column("estimate", setup.label, estimate.value),
        Column("standard_error", _("Standard error"), errors),
        Column("training", _("Training"), estimate.training),
    ]
    values = setup.values(estimate, steps.index(model.complexity))[:2]
    values += [
        Value(
            key, label, None if at is None else steps[at], headline=is_flexibility or key != "best"
        )
        for at, key, label, _shape in picks
    ]
    values.append(
        Value(
            "best_estimate",
            _("At the best"),
            estimate.value[best],
            help=_("Optimistic: it was picked for being the best. See Nested."),
            headline=is_flexibility,
        )
    )
    adopt = {
        _("Use {step}").format(step=model.name_at(steps[at])): {
            f"model.{model.path.field}": steps[at]
        }
        for at, *_rest in offered
        if at is not None
    }
    if not is_flexibility:
        advice = _("More members do not overfit. Take enough for the curve to level off.")
    elif simplest is None:
        advice = _("With no standard error, only the best can be picked out.")
    else:
        advice = _("Adopt the best, or the simplest that is within one standard error of it.")
    notes = [*([Note(advice, adopt)] if is_defined else []), *setup.notes(estimate)]
    return Result(values, [plot], [Table("curve", _("Along the path"), columns)], notes)


def nested_splits(setup: ResamplingSetup, plain: GridScores, nested: NestedEstimate) -> Result:
    """Each outer split's inner and outer score, against the best of the `plain` search."""
    outer, honest = nested.estimate.scores[:, 0], nested.estimate.value[0]
    x, optimistic = np.arange(1.0, len(outer) + 1), plain.value[plain.best]
    chosen = setting_columns(plain.grid, nested.chosen, in_words=True)
    typed = setting_columns(plain.grid, nested.chosen)
    if [column.key for column in chosen] == [plain.grid.model.path.field]:
        chosen, typed = ([replace(each[0], key="step")] for each in (chosen, typed))
    marks = [
        Points(
            "inner", x, nested.inner, colour=ColourRole.TRAIN, label=_("Inner CV, which chooses")
        ),
        Points("outer", x, outer, colour=ColourRole.TEST, label=_("Outer test rows")),
        Rule(
            "optimistic",
            "y",
            optimistic,
            colour=ColourRole.TRAIN,
            width=2,
            stroke="dashed",
            label=_("Best of the plain curve"),
        ),
        Rule("honest", "y", honest, colour=ColourRole.TEST, width=2, label=_("Nested estimate")),
    ]
    y = Axis(
        setup.label,
        *_range_of(nested.inner, outer, np.array([optimistic, honest])),
    )
    plot = Plot(
        "nested",
        _("The choice is made afresh inside each split"),
        Axis(_("Outer split"), 0.5, len(x) + 0.5, whole=True),
        y,
        marks,
    )
    columns = [
        Column("split", _("Split"), x.astype(int)),
        *chosen,
        Column("inner", _("Inner CV"), nested.inner),
        Column("outer", _("Outer test"), outer),
    ]
    values = [
        setup.measure_value,
        Value("estimate", _("Nested estimate"), honest),
        Value("best_estimate", _("Best of the curve: optimistic"), optimistic),
    ]
    table = Table("nested", _("Outer splits"), columns, json_columns=typed)
    return Result(values, [plot], [table], setup.notes(*plain.estimates))


def learning_curve(setup: ResamplingSetup, model: Model, curve: LearningCurve) -> Result:
    """The training and test scores against the number of training rows."""
    x = np.array(curve.sizes, dtype=float)
    y = Axis(setup.label, *_range_of(curve.train, curve.test, curve.test + curve.errors))
    axis = Axis(_("Training rows"), x[0] / 1.1, x[-1] * 1.1, log=True, whole=True)
    title = _("{model} with more and more rows").format(model=model.full_name)
    columns = [
        Column("rows", _("Training rows"), curve.sizes),
        Column("estimate", setup.label, curve.test),
        Column("standard_error", _("Standard error"), curve.errors),
        Column("training", _("Training"), curve.train),
    ]
    values = [
        setup.measure_value,
        Value("estimate", _("With most rows"), curve.test[-1]),
    ]
    gap = Note(_("Where a split cannot have this measure, the curve has a gap."))
    notes = [gap] if np.isnan(curve.test).any() else []
    plot = Plot(
        "learning", title, axis, y, curves_with_errors(x, curve.train, curve.test, curve.errors)
    )
    return Result(
        values, [plot], [Table("learning", _("Learning curve"), columns)], [*notes, *setup.notes()]
    )
