"""What the studies share that need a table."""

from engine.data.source import Source
from engine.data.tabular import TableData
from engine.i18n import _
from engine.results import Note
from engine.settings import Changes
from engine.study import Study, instead

RECASTING = frozenset({"data", "data.target", "data.features", "data.categorical", "data.numeric"})
"""Changes after which the predictors or the response may be other ones."""


def treat_as_classes(data: TableData, name: str) -> dict[str, Changes]:
    """A note's action that makes a column of numbers categorical."""
    return {_("Treat as classes"): {"data.categorical": (*data.categorical, name)}}


class TableStudy(Study):
    def can_use(self, data: Source) -> bool:
        return isinstance(data, TableData)

    def objection(self, chosen: Source, shown: Source) -> Note | None:
        reason = _("“{name}” is not a table.").format(name=_(chosen.title))
        return None if self.can_use(chosen) else instead(reason, _(shown.title))
