"""From a project to the script of its current tab."""

from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from learnscope.engine.export.code.planning import plan_for
from learnscope.engine.export.code.tables import DataFiles
from learnscope.engine.project.project import Project


class Script(NamedTuple):
    """Its text, and the CSV `files` that it reads and that are still to be written."""

    text: str
    files: dict[Path, str]


def script_for(project: Project, language: str, beside: Path | None = None) -> Script:
    """The script in one of `LANGUAGES`. Raises InputError where there can be none.

    If it is to be saved at `beside`, a table that has no plain file of its own gets one there.
    """
    writer = resolve_name(f"learnscope.engine.export.code.{language}.script")
    files = DataFiles(writer.FORMATS, beside)
    text = writer.write(plan_for(project, files))
    return Script(text, {path: csv for path, csv in files.to_write.items() if path.name in text})
