"""The second predictor of an effects plot, which gets a line for each of a few values."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.dates import date_text
from learnscope.engine.core.formatting import format_number
from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import STROKES
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.nodes import formula_terms, only_values

MOST_LINES = 7
"""As many as there are colours."""
_FEW_VALUES = 4
_QUANTILES = (0.1, 0.5, 0.9)


@dataclass(frozen=True)
class Partner:
    """The predictor in `place`, at these `values`, which the `labels` name.

    Its lines take the colours from `first_colour` on. `remark` says how the values were chosen.
    """

    place: int
    values: tuple[float, ...]
    labels: tuple[str, ...]
    first_colour: int
    remark: str


def partners(analysis: Analysis, chosen: str = "") -> dict[int, Partner]:
    """By a panel's place: the predictor of the `chosen` name, or else one that interacts there."""
    names = [each.name for each in analysis.problem.predictors]
    places = _interacting(analysis)
    if chosen in names:
        place = names.index(chosen)
        places = dict.fromkeys(range(len(names)), place) | {place: places.get(place, place)}
    places = {panel: other for panel, other in places.items() if panel != other}
    made, colour = dict[int, Partner](), 0
    for other in dict.fromkeys(places.values()):
        made[other] = _partner(analysis, other, colour)
        colour += len(made[other].values)
    return {panel: made[other] for panel, other in places.items()}


def _interacting(analysis: Analysis) -> dict[int, int]:
    """For each predictor that shares a term with others, one of those.

    A pair that no panel shows yet comes first, so that as many as can be are seen.
    """
    place_of = {each: place for place, each in enumerate(analysis.problem.predictors)}
    others = dict[int, dict[int, None]]()
    for term in formula_terms(analysis):
        for one, other in permutations({place_of[each]: None for each in term.predictors}, 2):
            others.setdefault(one, {})[other] = None
    places = dict[int, int]()
    for one in sorted(others):
        places[one] = min(others[one], key=lambda other: places.get(other) == one)
    return places


def _partner(analysis: Analysis, place: int, first_colour: int) -> Partner:
    predictor, column = analysis.problem.predictors[place], analysis.problem.train.raw[:, place]
    # Where colours tell the classes apart, only strokes are left for the partner.
    most = len(STROKES) if analysis.has_many_classes else MOST_LINES
    values, counts = np.unique(column, return_counts=True)
    remark = ""
    if only_values(analysis, place) is None and len(values) > min(most, _FEW_VALUES):
        values, remark = _spread(column)
    elif len(values) > most:
        values = np.sort(values[np.argsort(-counts, kind="stable")[:most]])
        remark = _("Only the {count} commonest levels of “{name}” have lines.")
        remark = remark.format(count=most, name=predictor.name)

    def label(value: float) -> str:
        if predictor.levels is not None:
            return f"{predictor.name} = {predictor.levels[int(value)]}"
        number = format_number(int(value) if value.is_integer() else value)
        return f"{predictor.name} = {date_text(value) if predictor.is_date else number}"

    labels = tuple(map(label, values.tolist()))
    return Partner(place, tuple(values.tolist()), labels, first_colour, remark)


def _spread(column: Floats) -> tuple[Floats, str]:
    """A low, a middling and a high one of the values, and the words for them."""
    values = np.unique(np.quantile(column, _QUANTILES, method="inverted_cdf"))
    if len(values) == 1:  # nearly all rows have one value
        return np.unique([column.min(), values[0], column.max()]), ""
    return values, _("Lines for a number are at its 10th, 50th and 90th percentiles.")
