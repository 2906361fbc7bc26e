"""What the studies share that need a table."""

from engine.data.source import Source
from engine.data.tabular import TableData
from engine.i18n import _
from engine.results import Note
from engine.study import Study, instead


class TableStudy(Study):
    def can_use(self, data: Source) -> bool:
        return isinstance(data, TableData)

    def objection(self, chosen: Source, shown: Source) -> Note | None:
        reason = _("“{name}” is not a table.").format(name=_(chosen.title))
        return None if self.can_use(chosen) else instead(reason, _(shown.title))
