"""The probe, a point that the user places to see what the model predicts there."""

from collections.abc import Sequence

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.models.base import Model
from learnscope.engine.results.marks import ColourRole, Points
from learnscope.engine.results.result import Column, Table


def probe_cross(point: Floats, size: float) -> Points:
    """The mark of a probe at the point (x, y)."""
    x, y = point[:, None]
    return Points(
        "probe", x, y, size=size, shape="cross", colour=ColourRole.ACCENT, label=_("Probe")
    )


def scores_table(
    model: Model,
    classes: Sequence[str],
    scores: Floats,
    place: str,
    before: Sequence[Column] = (),
    after: Sequence[Column] = (),
) -> Table:
    """Each class's vote share or probability at `place`, whichever this model gives.

    `before` and `after` are further columns, on either side of the scores.
    """
    if model.counts_votes:
        name, title, label = _("Vote"), _("The vote at {place}"), _("Share")
    else:
        name, title = _("Prediction"), _("The prediction at {place}")
        label = model.score_name.format(_("class"))
    columns = [
        Column("class", _("Class"), classes),
        *before,
        Column("share", label, scores),
        *after,
    ]
    return Table("vote", title.format(place=place), columns, name)
