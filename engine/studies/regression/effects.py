"""The effect of each predictor: its partial dependence, or a slice of the fit at one row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from learnscope.engine.core.formatting import Cell
from learnscope.engine.core.i18n import _
from learnscope.engine.data.matching import typed_row
from learnscope.engine.results.dates import date_cells
from learnscope.engine.results.result import Axis, Column, Facet, Plot, Table, padded
from learnscope.engine.studies.common.scatter import axis_for
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.curves import sentences
from learnscope.engine.studies.regression.dependence import PartialDependence
from learnscope.engine.studies.regression.pages import MOST_PAGES, pages_of
from learnscope.engine.studies.regression.partners import partners
from learnscope.engine.studies.regression.profiles import Profile, x_axis

MOST_EFFECTS = 9
_NODES = 120
_RARE = 0.3


@dataclass(frozen=True, eq=False)
class Effects:
    """`profile` gives that of the predictor in a place, or None while it is being computed.

    A slice has the confidence `level` of any bands, and partial dependence has None.
    """

    analysis: Analysis
    profile: Callable[[int], Profile | None]
    title: str
    caption: str
    level: float | None = None

    def plot(self, first: int) -> Plot:
        """As many panels as fit, from the predictor in place `first`. Exports have the rest too."""
        places = self._places[first : first + MOST_EFFECTS]
        is_part, profiles = len(places) < len(self._places), self._profiles(places)
        return replace(
            self._figure(places, profiles, self._y_axis(profiles)),
            hint=_("“Starting at” shows the rest.") if is_part else "",
            numbers=self._numbers,
            pages=self._pages if is_part else None,
        )

    @property
    def _places(self) -> range:
        return range(len(self.analysis.problem.predictors))

    def _profiles(self, places: range) -> list[Profile]:
        return list(filter(None, map(self.profile, places)))

    def _y_axis(self, profiles: Sequence[Profile]) -> Axis:
        analysis = self.analysis
        curves = [curve for profile in profiles for curve in profile.curves]
        heights = np.concatenate([curve.y for curve in curves])
        ends = [end for curve in curves for end in curve.intervals.get("confidence", ())]
        # Bands get room too, but one that flares must not flatten the curves.
        reach = np.clip(np.concatenate([heights, *ends]), *padded(heights, 0.5))
        span = padded([*padded(heights, 0.1), *padded(reach, 0)], 0.04)
        if analysis.problem.classes:
            # The chance of a rare class would lie flat along the foot of the whole scale.
            span = padded([0, span[1] if span[1] < _RARE else 1])
        return analysis.response_axis(Axis(analysis.curves_label, *span))

    def _facet(self, place: int, profile: Profile | None) -> Facet:
        """A panel keeps its place while its profile is to come."""
        predictor = self.analysis.problem.predictors[place]
        if profile and self.level is None and not profile.is_discrete:
            axis = axis_for("", profile.x, is_date=predictor.is_date)
        else:
            axis = replace(x_axis(self.analysis, place), label="")
        title = predictor.name
        if profile and profile.partner:
            other = self.analysis.problem.predictors[profile.partner.place]
            title = _("{name}, by {other}").format(name=title, other=other.name)
        return Facet(title, profile.marks(["confidence"]) if profile else [], axis)

    def _caption(self, profiles: Sequence[Profile]) -> str:
        remarks = [each.partner.remark for each in profiles if each.partner]
        if remarks and self.level and _has_bands(profiles):
            remarks.append(_("Bands: {level:g} % confidence.").format(level=100 * self.level))
        if any(np.isnan(curve.y).any() for each in profiles for curve in each.curves):
            remarks.append(_("Gaps are where no rows have both levels, or a term has no value."))
        return sentences(self.caption, *dict.fromkeys(remarks))

    def _figure(self, places: range, profiles: Sequence[Profile], y: Axis) -> Plot:
        ready, count, title = {p.place: p for p in profiles}, len(self._places), self.title
        if len(places) == 1 < count:
            text = _("{title}: predictor {number:,} of {count:,}")
            title = text.format(title=title, number=places[0] + 1, count=count)
        elif len(places) < count:
            text = _("{title}: predictors {first:,} to {last:,} of {count:,}")
            title = text.format(title=title, first=places[0] + 1, last=places[-1] + 1, count=count)
        facets = [self._facet(place, ready.get(place)) for place in places]
        caption = self._caption([ready[place] for place in places if place in ready])
        return Plot("effects", title, Axis("", 0, 1), y, [], caption=caption, facets=facets)

    def _pages(self) -> list[Plot]:
        places = self._places
        profiles = self._profiles(places[: MOST_PAGES * MOST_EFFECTS])
        y = self._y_axis(profiles)
        return pages_of(
            lambda part: self._figure(places[part], profiles, y), len(places), MOST_EFFECTS
        )

    def _numbers(self) -> Table:
        analysis, rows = self.analysis, list[tuple[Cell, ...]]()
        for each in (profiles := self._profiles(self._places)):
            predictor = each.predictor
            values = date_cells(each.x) if predictor.is_date else predictor.levels or each.x
            for curve in each.curves:
                points = zip(values, curve.y, *curve.intervals.get("confidence", ()), strict=True)
                rows += [(predictor.name, curve.name, *point) for point in points]
        labels = {
            "panel": _("Predictor"),
            "series": _("Curve"),
            "x": _("Value"),
            "y": analysis.curves_label,
        }
        if self.level and _has_bands(profiles):
            start = _("{level:g} % confidence from").format(level=100 * self.level)
            labels |= {"low": start, "high": _("to")}
        cells = zip(*rows, strict=True)
        columns = [Column(*named, each) for named, each in zip(labels.items(), cells, strict=True)]
        heights = {"y", "low", "high"}
        columns = [analysis.response_column(c) if c.key in heights else c for c in columns]
        return Table("effects", self.title, columns)


def _has_bands(profiles: Sequence[Profile]) -> bool:
    return any("confidence" in each.curves[0].intervals for each in profiles)


def sliced(analysis: Analysis, level: float, query: Sequence[str], lines_by: str = "") -> Effects:
    """The fit along each predictor through the typed row, whose blanks take typical values."""
    problem, partner_of = analysis.problem, partners(analysis, lines_by)
    held = typed_row(problem.predictors, query, problem.typical)
    caption = (
        _("In each panel the other predictors are held at the row under “Predict at”.")
        if any(query)
        else _("In each panel the other predictors are held at their median or commonest level.")
    )

    def profile(place: int) -> Profile:
        return Profile.of(analysis, place, level, _NODES, held, partner_of.get(place))

    return Effects(analysis, profile, _("Effects at one row"), caption, level)


def averaged(analysis: Analysis, dependence: PartialDependence) -> Effects:
    """The partial dependence on each predictor."""
    used, total = dependence.rows_used, len(analysis.problem.train)
    text = (
        _("The mean prediction over all {total:,} training rows, with one predictor set in each.")
        if used == total
        else _(
            "The mean prediction over a random {used:,} of the {total:,} training rows, "
            "with one predictor set in each."
        )
    )
    caption = text.format(used=used, total=total)
    return Effects(analysis, dependence.profiles.get, _("Partial dependence"), caption)
