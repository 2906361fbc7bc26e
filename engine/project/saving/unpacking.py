"""From a file to a project. Everything in it is checked, and nothing outside it is read."""

import json
import zlib
from dataclasses import replace
from pathlib import Path
from typing import TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError, cannot_open, errors_within
from learnscope.engine.core.i18n import _
from learnscope.engine.core.records import Record
from learnscope.engine.data import catalogue
from learnscope.engine.data.simulated.book import book_from
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource, TestTable
from learnscope.engine.data.tables.limits import check_shape, check_unpacked
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.project.choices import Choices, Unused, with_owners
from learnscope.engine.project.figures import KeptFigure, Subject
from learnscope.engine.project.kept import ANY_MODELS, Kept, renamed
from learnscope.engine.project.outline import ITEM_KINDS, MOST_ITEMS, Outline, ReportItem
from learnscope.engine.project.page import Page
from learnscope.engine.project.project import Project
from learnscope.engine.project.saving import FORMAT, INDEX, NUMBER, VERSION, check_project_cells
from learnscope.engine.project.saving.migrations import from_version_1
from learnscope.engine.runtime.progress import Progress, Task
from learnscope.engine.settings.base import Settings
from learnscope.engine.studies.registry import STUDIES

S = TypeVar("S", bound=Settings)

# What zipfile, zlib and json raise on damaged input. RuntimeError covers deep nesting.
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OverflowError)


def open_project(path: Path) -> Task[Project]:
    """Read a saved project. A file that is damaged or too new raises `InputError`."""
    try:
        with ZipFile(path) as archive:
            return (yield from _Unpacker(archive, path.stat().st_size).project())
    except InputError as error:
        reason = _("It is damaged at {place}").format(place=error) if error.field else error
        raise cannot_open(path.name, reason) from None
    except OSError as error:
        raise cannot_open(path.name, error) from None
    except _DAMAGE:
        raise cannot_open(path.name, _("It is damaged, or not a Learnscope project.")) from None


class _Unpacker:
    def __init__(self, archive: ZipFile, size: int) -> None:
        self._archive, self._size = archive, size
        self._arrays: dict[str, Floats] = {}
        self._tables: list[DataTable] = []
        self._unpacked_bytes = 0
        self._version = VERSION

    def project(self) -> Task[Project]:
        index = Record(json.loads(self._member(INDEX)))
        if index.entries.get("format") != FORMAT:
            raise ValueError
        self._version = index.get("version", int)
        if self._version > VERSION:
            message = _("It was saved by a newer Learnscope ({version}). Update to open it.")
            raise InputError(message.format(version=index.get("written_by", str, "?")[:20]))
        tables = index.records("tables")
        shapes = [(table.get("rows", int), len(table.get("columns", list))) for table in tables]
        check_project_cells(sum(abs(rows) * columns for rows, columns in shapes))
        for table, shape in zip(tables, shapes, strict=True):
            check_shape(*shape)
            self._tables.append((yield from self._table(table)))
        pins = [self._state(pin) for pin in index.records("pins")[: len(STUDIES)]]
        project, saved = self._state(index), index.record("choices")
        choices = {name: _choices(saved, project.on(name)) for name in project.studies}
        project = replace(project, pins={pin.study_id: pin for pin in pins}, choices=choices)
        figures = tuple(map(_figure, index.records("figures")))
        outline = self._outline(index.record("report"))
        return replace(project, kept=_kept(index), figures=figures, outline=outline)

    def _outline(self, record: Record) -> Outline[Project]:
        title, author, remarks = (
            record.get(key, str, "") for key in ("title", "author", "remarks")
        )
        # One too many is enough for the outline to refuse them.
        items = map(self._report_item, record.records("items")[: MOST_ITEMS + 1])
        return Outline(title, author, remarks, tuple(items))

    def _report_item(self, record: Record) -> ReportItem[Project]:
        kind, text = record.one_of("kind", ITEM_KINDS), record.get("text", str)
        if kind == "text":
            return ReportItem(kind, text)
        state = self._state(record.record("state"))
        if "pin" in record.entries:
            state = replace(state, pins={state.study_id: self._state(record.record("pin"))})
        warnings, page = tuple(record.items("warnings", str)), _set(Page(), record.record("page"))
        return ReportItem(kind, text, record.get("key", str), state, warnings, page)

    def _state(self, record: Record) -> Project:
        saved = record.record("studies")
        saved.allow(*STUDIES)
        studies = {name: _set(STUDIES[name].load()(), saved.record(name)) for name in saved.entries}
        sources = {source.id: source for source in map(self._source, record.records("sources"))}
        chosen = record.one_of("data", ["", *catalogue.titles(), *sources])
        return Project(record.one_of("study", STUDIES), studies, chosen, sources)

    def _source(self, record: Record) -> Source:
        name = record.get("name", str)
        source: Source
        if "book" in record.entries:
            parts = record.record("book")
            source = book_from({key: self._array(parts.get(key, str)) for key in parts.entries})
        elif name in catalogue.titles():
            source = catalogue.built_in(name)
            if "table" in record.entries:
                # The edits may have removed the columns that its own settings name.
                credit = getattr(source, "credit", "")
                source = TableSource(
                    id=name, title=source.title, credit=credit, table=self._table_of(record)
                )
        else:
            source = TableSource(id=name, title=name, table=self._table_of(record))
        if "test" in record.entries:
            test = record.record("test")
            title = test.get("name", str)
            source = source.changed(
                {"test": TestTable(id=title, title=title, table=self._table_of(test))}
            )
        source = _set(source, record.record("settings"))
        return from_version_1(source) if self._version < 2 else source

    def _table_of(self, record: Record) -> DataTable:
        if record.get("table", int) not in range(len(self._tables)):
            raise record.fault(_("This is missing."), "table")
        return self._tables[record.get("table", int)]

    def _table(self, record: Record) -> Task[DataTable]:
        columns, variables = record.records("columns"), list[Variable]()
        for column in columns:
            yield Progress(len(variables), len(columns))
            variables.append(self._variable(column, record.get("rows", int)).with_summaries())
        if not variables or len({each.name for each in variables}) < len(variables):
            raise record.fault(_("There must be columns, each with a name of its own."), "columns")
        return DataTable(
            tuple(variables),
            notes=tuple(record.items("notes", str)),
            unnamed=frozenset(record.items("unnamed", str)),
            is_edited=record.get("edited", bool),
            details=tuple(record.items("details", str)),
            declared_response=record.get("response", str, ""),
            declared_ignored=frozenset(record.items("ignored", str)),
            date_order=record.get("date_order", str, ""),
        )

    def _variable(self, record: Record, rows: int) -> Variable:
        values = self._array(record.get("values", str))
        levels = tuple(record.items("levels", str)) if "levels" in record.entries else None
        is_sound = len(values) == rows and not np.isinf(values).any()
        if levels is not None:
            is_stray = (values < 0) | (values >= len(levels)) | (np.floor(values) < values)
            is_sound = is_sound and not is_stray.any() and len(set(levels)) == len(levels)
        if not is_sound:
            raise record.fault(_("The values do not fit the column."))
        is_date = levels is None and record.get("date", bool, False)
        return Variable(record.get("name", str), values, levels, is_date)

    def _array(self, name: str) -> Floats:
        if name not in self._arrays:
            self._arrays[name] = np.frombuffer(self._member(name), NUMBER).astype(float)
        return self._arrays[name]

    def _member(self, name: str) -> bytes:
        entry = self._archive.getinfo(name)
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ValueError
        self._unpacked_bytes += entry.file_size
        check_unpacked(self._unpacked_bytes - self._size, self._size)
        with self._archive.open(entry) as member:
            # Asking for the declared size keeps a member that lies about it from filling memory.
            return member.read(entry.file_size + 1)


def _kept(index: Record) -> Kept:
    texts = index.items("kept", str)
    with errors_within("kept"):
        kept = ANY_MODELS.parse(texts)
        for place, entry in enumerate(kept):
            renamed(kept[:place], entry.unnamed, entry.name)
    return kept


def _figure(record: Record) -> KeptFigure:
    study, figure, data, response, model, words = (
        record.get(key, str) for key in ("study", "figure", "data", "response", "model", "words")
    )
    subject = Subject(study, figure, data, response, tuple(record.items("axes", str)))
    page = _set(Page(), record.record("page"))
    return KeptFigure(subject, model, words, page, record.get("language", str, ""))


def _choices(saved: Record, project: Project) -> Choices:
    """Where a file does not say what was chosen, it is whatever is not the default."""
    if project.study_id not in saved.entries:
        usual = replace(project, studies={}).study.flat()
        keys = (key for key, value in project.study.flat().items() if usual.get(key) != value)
        return Choices(with_owners(project.study, keys))
    record = saved.record(project.study_id)
    listed = record.record("unused")
    options = {name: listed.record(name) for name in listed.entries}
    unused = {
        name: Unused(option.record("settings").entries, frozenset(option.items("keys", str)))
        for name, option in options.items()
    }
    chosen, wanted = frozenset(record.items("keys", str)), record.record("wanted").entries
    return Choices(chosen, unused, wanted, tuned=record.get("tuned", str, ""))


def _set(settings: S, record: Record) -> S:
    with errors_within(record.place):
        return settings.changed(record.entries)
