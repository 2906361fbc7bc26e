"""`learnscope run`: a study's results and exports, with no window."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from engine.data.book import BookSample, download_book
from engine.data.files import open_data, open_test_table
from engine.data.origin import Origin
from engine.data.reading import ReadOptions
from engine.errors import InputError
from engine.i18n import _
from engine.presets import preset
from engine.progress import Stage, answer
from engine.project import Project
from engine.settings import under
from engine.studies import STUDIES
from gui import terminal
from gui.export.page import FIGURE_FORMATS, TABLE_FORMATS, Page

T = TypeVar("T")


def run(arguments: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.help:
        print(parser.format_help() + (terminal.reference(options.study) if options.study else ""))
        return 0
    if options.study is None:
        parser.error(_("Name a study: {names}.").format(names=", ".join(STUDIES)))
    if options.format and not options.out:
        parser.error(_("--format needs --out, the folder to write to."))
    formats = _formats(options.format or "png,csv")
    changes = dict(map(_assignment, options.set))
    page = _page(changes, formats)
    project = _project(options, {k: v for k, v in changes.items() if not k.startswith("page.")})
    result = terminal.with_progress(answer(project.run()))
    if options.out:
        _export(
            project, [project] if "view" in changes else project.views(), options.out, formats, page
        )
    print(project.record(result) if options.json else terminal.report(result))
    return 0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def _parser() -> _Parser:
    parser = _Parser(
        prog="learnscope run",
        description=_("Run a study and print its results. It needs no display."),
        add_help=False,
    )
    formats = ",".join([*FIGURE_FORMATS, *TABLE_FORMATS])
    add = parser.add_argument
    add("study", nargs="?", choices=list(STUDIES))
    add(
        "-h", "--help", action="store_true", help=_("show this, and a study’s presets and settings")
    )
    add("--preset", metavar="NAME", help=_("start from a preset"))
    add("--data", metavar="FILE|NAME", help=_("a file, or the name of built-in data"))
    add("--set", action="append", default=[], metavar="KEY=VALUE", help=_("change a setting"))
    add("--json", action="store_true", help=_("print one JSON object, with every digit"))
    add("--out", type=Path, metavar="DIR", help=_("export every view, or the one that is set"))
    add(
        "--format",
        metavar="LIST",
        help=_("any of {formats}; png,csv by default").format(formats=formats),
    )
    return parser


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(_("--set takes KEY=VALUE, not “{text}”.").format(text=text))
    return key.strip(), value


def _formats(text: str) -> list[str]:
    known = [*FIGURE_FORMATS, *TABLE_FORMATS]
    formats = [name.strip().lower() for name in text.split(",")]
    for name in formats:
        if name not in known:
            message = _("There is no format “{name}”. There are: {names}.")
            raise InputError(message.format(name=name, names=", ".join(known)))
    return formats


def _page(changes: dict[str, str], formats: list[str]) -> Page:
    try:
        page = Page().changed(under("page", changes))
        if "png" in formats:
            page.pixels()
    except InputError as error:
        raise error.within("page") from None
    return page


def _project(options: argparse.Namespace, changes: dict[str, Any]) -> Project:
    project, name = Project(options.study), changes.pop("data", options.data)
    reading = {
        key: changes.pop(f"data.{key}") for key in ReadOptions.kinds() if f"data.{key}" in changes
    }
    if name is None or name in project.titles() or not project.study.uses_data:
        if reading:
            raise InputError(
                _("This says how to read a file, so give one with --data."), f"data.{min(reading)}"
            )
    elif name == BookSample.id:
        project = project.opened(terminal.with_progress(download_book()))
    else:
        project = project.opened(_read(open_data, _existing(name, project), reading))
    if name is not None:
        changes["data"] = project.source_id or name
    if "data.test" in changes:
        changes["data.test"] = _read(open_test_table, Path(changes["data.test"]), reading)
    if options.preset:
        project = preset(options.study, options.preset).applied(project, changes)
    else:
        project = project.changed(changes)
    if objection := project.objection:
        cures = [cure for cure in objection.actions.values() if not isinstance(cure, str)]
        hints = [
            f"--set {key}={','.join(raw) if isinstance(raw, tuple) else raw}"
            for cure in cures
            for key, raw in cure.items()
        ]
        raise InputError(
            " ".join([objection.refusal, *(_("Try {hint}.").format(hint=h) for h in hints[:1])])
        )
    return project


def _read(reader: Callable[[Origin], Stage[T]], path: Path, options: dict[str, Any]) -> T:
    try:
        return terminal.with_progress(
            reader(Origin(path.name, path, ReadOptions().changed(options)))
        )
    except InputError as error:
        raise error.within("data") from None


def _existing(name: str, project: Project) -> Path:
    if not Path(name).exists():
        message = _("“{name}” is neither a file nor one of {names}.")
        names = ", ".join([*project.titles(), BookSample.id])
        raise InputError(message.format(name=name, names=names), "data")
    return Path(name)


def _export(
    project: Project, views: list[Project], folder: Path, formats: list[str], page: Page
) -> None:
    from gui.system import start_qt

    application = start_qt(with_display=False)

    from gui.export.bundle import write_data, write_figure

    for path, plot in terminal.with_progress(write_data(project, views, folder, formats)).items():
        write_figure(path, plot, page)
        application.processEvents()
