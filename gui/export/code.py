"""Copy as Python, Copy as R, and a script saved with its data."""

from pathlib import Path

from learnscope.engine.core.i18n import _
from learnscope.engine.export.code import LANGUAGES, SUFFIXES
from learnscope.engine.project.project import Project
from learnscope.engine.runtime.progress import Progress, Task
from learnscope.gui.export.files import save


def script_text(project: Project, language: str) -> Task[str]:
    yield Progress(0, 1)
    from learnscope.engine.export.code.script import script_for  # it loads pandas and every tab

    return script_for(project, language).text


def write_script(project: Project, path: Path) -> Task[str]:
    """In the language of the path's suffix, with any data that it needs beside it."""
    yield Progress(0, 1)
    from learnscope.engine.export.code.script import script_for

    language = next(k for k, suffix in SUFFIXES.items() if suffix.lower() == path.suffix.lower())
    script = script_for(project, language, beside=path)
    for file, text in {path: script.text, **script.files}.items():
        save(file, text.encode())
    return script.text


def script_formats() -> dict[str, str]:
    """The titles of the kinds of file, by suffix."""
    title = _("{language} script")
    return {SUFFIXES[k][1:].lower(): title.format(language=name) for k, name in LANGUAGES.items()}
