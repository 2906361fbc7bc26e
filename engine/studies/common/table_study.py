"""What the studies share that need a table."""

from learnscope.engine.core.i18n import _
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.results.result import Note
from learnscope.engine.studies.base import Study, fallback_note


class TableStudy(Study[TableSource]):
    """A study that runs only on tables, and shows its example in place of other data."""

    example = "penguins"

    def can_use(self, data: Source) -> bool:
        return data.is_table

    def data_warning(self, chosen: Source, shown: Source) -> Note | None:
        reason = _("“{name}” is not a table.").format(name=_(chosen.title))
        return None if self.can_use(chosen) else fallback_note(reason, _(shown.title))
