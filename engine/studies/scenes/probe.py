"""What a model makes of each class at the probe, in words that are true of that model."""

from collections.abc import Sequence

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.models.base import Model
from learnscope.engine.results.result import Column, Table


def scores_table(
    model: Model,
    classes: Sequence[str],
    shares: Floats,
    place: str,
    before: Sequence[Column] = (),
    after: Sequence[Column] = (),
) -> Table:
    """`before` and `after` are further columns, on either side of the scores."""
    if model.counts_votes:
        name, title, label = _("Vote"), _("The vote at {place}"), _("Share")
    else:
        name, title = _("Prediction"), _("The prediction at {place}")
        label = model.score_name.format(_("class"))
    columns = [
        Column("class", _("Class"), classes),
        *before,
        Column("share", label, shares),
        *after,
    ]
    return Table("vote", title.format(place=place), columns, name)
