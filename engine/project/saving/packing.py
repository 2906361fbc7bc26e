"""From a project to the bytes of its file."""

import io
import json
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from learnscope.engine import __version__
from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data import catalogue
from learnscope.engine.data.simulated.book import BookSample
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource, TestTable
from learnscope.engine.data.tables.table import DataTable
from learnscope.engine.models.registry import MODELS
from learnscope.engine.project.choices import Choices
from learnscope.engine.project.figures import KeptFigure
from learnscope.engine.project.kept import model_lists
from learnscope.engine.project.outline import Outline, ReportItem
from learnscope.engine.project.project import Project
from learnscope.engine.project.saving import FORMAT, INDEX, NUMBER, VERSION, check_project_cells
from learnscope.engine.settings.base import Option
from learnscope.engine.settings.fields import Attached
from learnscope.engine.studies.base import Study
from learnscope.engine.studies.registry import STUDIES


def project_bytes(project: Project) -> bytes:
    """The project's file: a ZIP archive of a JSON index and the columns of its tables."""
    _check_holds_no_code(project)
    packer = _Packer()
    index = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": __version__,
        **packer.state(project, list(STUDIES)),
        "choices": {name: _choices(project.choices.get(name, Choices())) for name in STUDIES},
        "kept": [entry.text(complete=True) for entry in project.kept],
        "pins": [packer.state(pin, list(pin.studies)) for pin in project.pins.values()],
    }
    if project.figures:
        index["figures"] = list(map(_figure, project.figures))
    if project.outline != Outline():
        items = list(map(packer.report_item, project.outline.items))
        index["report"] = vars(project.outline) | {"items": items}
    check_project_cells(sum(len(table) * len(table.variables) for table in packer.tables))
    index["tables"] = [packer.columns(table) for table in packer.tables]
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        archive.writestr(ZipInfo(INDEX), json.dumps(index, indent=1), ZIP_DEFLATED, 1)
        # Measurements hardly shrink, and deflating them would take twenty times as long.
        for name, values in packer.arrays.values():
            archive.writestr(ZipInfo(name), np.asarray(values, NUMBER).tobytes())
    return content.getvalue()


def tables_in(project: Project) -> list[str]:
    """Names for all the tables that the file holds, so that none is handed on unawares."""
    names: dict[DataTable, str] = {}
    namings = [
        (project, "{name}"),
        *((pin, _("an earlier {name} in a pin")) for pin in project.pins.values()),
        *((state, _("an earlier {name} in the report")) for state in project.outline.states()),
    ]
    for state, naming in namings:
        for source in state.sources.values():
            for holder in _unbundled_tables(source):
                names.setdefault(holder.table, naming.format(name=_(holder.title)))
    return list(names.values())


def _check_holds_no_code(project: Project) -> None:
    states = project, *project.pins.values(), *project.outline.states()
    studies = [study for state in states for study in state.studies.values()]
    kept = [entry.model for entry in project.kept]
    unlisted: list[Option] = [model for model in kept if model.id not in MODELS]
    unlisted += [option for holder in (*studies, *kept) for option in holder.unlisted_options()]
    if unlisted:
        message = _(
            "{model} is Python code, which a project cannot hold. "
            "Use one of Learnscope’s own models."
        )
        raise InputError(message.format(model=unlisted[0].title))


def _settings(study: Study[Any]) -> dict[str, Any]:
    """A kept model is written whole in a list too, so that it still matches its entry."""
    return study.flat() | {
        key: [entry.text(complete=bool(entry.name)) for entry in entries]
        for key, _kind, entries in model_lists(study)
    }


def _figure(kept: KeptFigure) -> dict[str, Any]:
    shown = {"model": kept.model, "words": kept.words, "language": kept.language}
    return {**kept.subject._asdict(), **shown, "page": kept.page.edits()}


def _choices(choices: Choices) -> dict[str, Any]:
    unused = {
        name: {"settings": each.settings, "keys": sorted(each.keys)}
        for name, each in choices.unused.items()
    }
    tuned = {"tuned": choices.tuned} if choices.tuned else {}
    return {"keys": sorted(choices.keys), "wanted": choices.wanted, "unused": unused, **tuned}


def _unbundled_tables(source: Source) -> list[TableSource | TestTable]:
    """The source and its test table, where their data does not come with the program."""
    if not isinstance(source, TableSource):
        return []
    is_own = source.id not in catalogue.titles() or source.table.is_edited
    return [*([source] if is_own else []), *([source.test] if source.test else [])]


class _Packer:
    """Tables and arrays are written once, however many sources and pins share them."""

    def __init__(self) -> None:
        self.tables: dict[DataTable, int] = {}
        self.arrays: dict[int, tuple[str, Floats]] = {}

    def state(self, project: Project, studies: list[str]) -> dict[str, Any]:
        """Defaults are written out too, since a later release may have others."""
        tabs = [project.on(name) for name in studies]
        sources = {**project.sources, **{tab.data.id: tab.data for tab in tabs}}
        return {
            "study": project.study_id,
            "data": project.source_id,
            "studies": {tab.study_id: _settings(tab.study) for tab in tabs},
            "sources": [self._source(source) for source in sources.values()],
        }

    def report_item(self, item: ReportItem[Project]) -> dict[str, Any]:
        entry: dict[str, Any] = {"kind": item.kind, "text": item.text}
        if item.state:
            entry |= {"key": item.key, "warnings": item.warnings, "page": item.page.edits()}
            states = {"state": item.state, "pin": item.state.pin}
            entry |= {key: self.state(s, list(s.studies)) for key, s in states.items() if s}
        return entry

    def columns(self, table: DataTable) -> dict[str, Any]:
        columns = [
            {"name": each.name, "values": self._array(each.values)}
            | ({} if each.levels is None else {"levels": each.levels})
            | ({"date": True} if each.is_date else {})
            for each in table.variables
        ]
        return {
            "rows": len(table),
            "columns": columns,
            "notes": table.notes,
            "details": table.details,
            "unnamed": sorted(table.unnamed),
            "edited": table.is_edited,
            "response": table.declared_response,
            "ignored": sorted(table.declared_ignored),
            "date_order": table.date_order,
        }

    def _source(self, source: Source) -> dict[str, Any]:
        settings = {key: raw for key, kind, raw in source.walk() if not isinstance(kind, Attached)}
        entry: dict[str, Any] = {"name": source.id, "settings": settings}
        if isinstance(source, BookSample):
            entry["book"] = {name: self._array(part) for name, part in source.parts().items()}
        for holder in _unbundled_tables(source):
            held = {"name": holder.id, "table": self._table(holder.table)}
            entry |= held if holder is source else {"test": held}
        return entry

    def _table(self, table: DataTable) -> int:
        return self.tables.setdefault(table, len(self.tables))

    def _array(self, values: Floats) -> str:
        return self.arrays.setdefault(id(values), (f"arrays/{len(self.arrays)}", values))[0]
