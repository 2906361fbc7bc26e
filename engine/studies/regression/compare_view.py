"""The Compare view: tests of whole terms, of a path's steps, or against other formulas."""

from collections.abc import Sequence
from typing import NamedTuple

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.results.result import Layout, Note, Plot, Table
from learnscope.engine.runtime.progress import Task
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.comparison import compare
from learnscope.engine.studies.regression.nested import compare_formulas
from learnscope.engine.studies.regression.settings import RegressionSettings
from learnscope.engine.studies.regression.term_tests import MOST_TERMS, tested_terms


class Compared(NamedTuple):
    """What the view shows."""

    plots: list[Plot]
    tables: list[Table]
    layout: Layout
    notes: Sequence[Note] = ()


def compared(settings: RegressionSettings, data: TableSource, analysis: Analysis) -> Task[Compared]:
    if analysis.results is None:
        raise InputError(_("This view is not available for these settings and data."), "view")
    if settings.against and not analysis.unit.is_complete:
        fits = yield from compare_formulas(settings, data, analysis)
        return Compared([fits.plot()], [fits.table()], Layout.TABLES_ABOVE, fits.notes)
    count = len(analysis.design.terms)
    if analysis.model.path.field:
        path, tables = (yield from compare(analysis)), []
        if 1 < count <= MOST_TERMS:
            tables = (yield from tested_terms(analysis)).tables()
        unused = Note(
            _("A log-linear model is compared by its order, and not with other formulas.")
        )
        notes = [*path.notes, unused] if settings.against else path.notes
        return Compared([path.plot()], [path.table(), *tables], Layout.TABLES_BELOW, notes)
    if count > MOST_TERMS:
        message = _(
            "This model has {count:,} terms, and at most {most:,} are tested one by one. "
            "Give a formula to test it against."
        )
        raise InputError(message.format(count=count, most=MOST_TERMS), "against")
    terms = yield from tested_terms(analysis)
    return Compared([terms.plot(settings.level)], terms.tables(), Layout.TABLES_TALL)
