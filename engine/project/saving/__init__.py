"""Projects as `.learnscope` files, whose format `docs/projects.md` describes."""

from pathlib import Path

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.tables.limits import MOST_CELLS

SUFFIX = ".learnscope"
FORMAT = "learnscope-project"
VERSION = 2
INDEX = "project.json"
NUMBER = "<f8"
MOST_PROJECT_CELLS = 10 * MOST_CELLS


def project_path(path: Path) -> Path:
    """With the suffix by which the window knows a project, so that no table is overwritten."""
    return path if path.suffix.lower() == SUFFIX else Path(f"{path}{SUFFIX}")


def check_project_cells(cells: int) -> None:
    """Saving and opening share this limit, so that whatever is saved will open."""
    if cells > MOST_PROJECT_CELLS:
        message = _("A project’s tables can have {most:,} cells in all.")
        raise InputError(message.format(most=MOST_PROJECT_CELLS))
