"""The views of more than two classes with none positive, where measures are macro averages."""

from typing import TYPE_CHECKING

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.scores import MACRO, OF_CLASSES, macro_average
from learnscope.engine.results.result import Column, Layout, Note, Result, Value
from learnscope.engine.studies.metrics import figures, measures, plots, views
from learnscope.engine.studies.metrics.evidence import Multiclass

if TYPE_CHECKING:
    from learnscope.engine.studies.metrics.study import Metrics

_MOST_BUTTONS = 4


def show(settings: "Metrics", evidence: Multiclass) -> Result:
    classes, confusion = evidence.classes, evidence.confusion
    found = measures.of_all_classes(confusion, confusion if evidence.are_independent else None)
    areas = {
        key: np.array([getattr(ranking, key) for ranking in evidence.rankings])
        for key in (("auc", "average_precision") if evidence.rankings else ())
    }
    has_curves = settings.view == "scores" and any(r.has_both_classes for r in evidence.rankings)
    values = [
        *views.values_of(settings, found),
        *(
            Value(key, _(MACRO[key]), float(macro_average(each)), headline=has_curves)
            for key, each in areas.items()
        ),
        Value("classes", _("Classes"), len(classes), headline=False),
        *_of_one_class(),
    ]
    by_class = [Column(key, _(OF_CLASSES[key]), each) for key, each in areas.items()]
    tables = [
        figures.measures_table([m for key, m in found.items() if not key.startswith("macro_")]),
        figures.matrix_table(classes, confusion),
        figures.classes_table(classes, confusion, *by_class),
    ]
    notes = [*evidence.notes, *_about_picking(settings, evidence)]
    if np.isnan([*map(confusion.per_class, ("precision", "sensitivity")), *areas.values()]).any():
        notes.append(views.skipped_class())
    if has_curves:
        shown = plots.curves_by_class(classes, evidence.rankings)
    else:
        listed, lit = views.listed_and_lit(settings, found)
        title = _("Confusion matrix: {about}").format(about=evidence.about)
        caption = _("A macro average takes each class in turn as positive.")
        shown = [
            figures.matrix(title, classes, confusion, lit, caption=caption),
            figures.formulas(f"formulas-{settings.view}", listed, lit.key),
        ]
    tables = tables[::-1] if has_curves or settings.view == "averages" else tables
    return Result(values, shown, tables, notes, Layout.HALVES)


def _of_one_class() -> list[Value]:
    labels = {
        "positive": _("Positive class"),
        "prevalence": _("Prevalence"),
        "cost": _("Cost per case"),
    }
    why = _("No class is positive.")
    return [Value(key, label, None, help=why, headline=False) for key, label in labels.items()]


def _about_picking(settings: "Metrics", evidence: Multiclass) -> list[Note]:
    is_set = settings.threshold is not None or settings.prevalence is not None
    if not (is_set or (settings.view == "scores" and evidence.can_pick_class)):
        return []
    names = evidence.classes if evidence.can_pick_class else ()
    actions = {name: {"positive": name} for name in names if len(names) <= _MOST_BUTTONS}
    return [Note(_("A threshold or a prevalence applies only with a positive class."), actions)]
