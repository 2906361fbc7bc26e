"""`learnscope run`: a study's results and exports, with no window."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from engine.data.book import BookSample, download_book
from engine.data.files import open_file
from engine.errors import InputError
from engine.i18n import _
from engine.presets import preset
from engine.progress import answer
from engine.project import Project
from engine.settings import under
from engine.studies import STUDIES
from gui import terminal
from gui.export.page import FIGURE_FORMATS, TABLE_FORMATS, Page


def run(arguments: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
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
    project = Project(options.study)
    name = changes.pop("data", options.data)
    if name is not None:
        if name not in project.sources and project.study.uses_data:
            opening = (
                download_book() if name == BookSample.id else open_file(_existing(name, project))
            )
            project = project.opened(terminal.with_progress(opening))
            name = project.source_id
        changes["data"] = name
    if options.preset:
        return preset(options.study, options.preset).applied(project, changes)
    return project.changed(changes)


def _existing(name: str, project: Project) -> Path:
    if not Path(name).exists():
        message = _("“{name}” is neither a file nor one of {names}.")
        names = ", ".join([*project.sources, BookSample.id])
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
