"""Asking for files, starting in the folder that was last used."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from learnscope.engine.core.i18n import _
from learnscope.gui.tasks.context import CommandContext


def ask_to_open(context: CommandContext, title: str, kind: str, suffixes: list[str]) -> Path | None:
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    kinds = f"{kind} ({patterns});;" + _("All files (*)")
    start = str(context.preferences.last_folder)
    name, _kind = QFileDialog.getOpenFileName(context.parent, title, start, kinds)
    return _remember_folder(context, Path(name)) if name else None


def ask_for_folder(context: CommandContext, title: str) -> Path | None:
    start = str(context.preferences.last_folder)
    if name := QFileDialog.getExistingDirectory(context.parent, title, start):
        context.preferences.last_folder = Path(name)
    return Path(name) if name else None


def ask_to_write(
    context: CommandContext, title: str, suggested: str | Path, formats: Mapping[str, str]
) -> Path | None:
    """Ask for a path that ends in a suffix of `formats`, which maps suffixes to their titles."""
    filters = {f"{kind} (*.{suffix})": suffix for suffix, kind in formats.items()}
    start = str(context.preferences.last_folder / suggested)
    dialog = QFileDialog(context.parent, title, start, ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the suffix itself, so that it asks before replacing the right file.
    dialog.setDefaultSuffix(next(iter(formats)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    accepted = dialog.exec()
    dialog.deleteLater()
    if not accepted:
        return None
    path = _remember_folder(context, Path(dialog.selectedFiles()[0]))
    if path.suffix[1:].lower() in formats:
        return path
    # Qt takes the end of a name such as “week 1.2” for a suffix, and has asked about that file.
    suffixed = Path(f"{path}.{dialog.defaultSuffix()}")
    if not path.suffix[1:].isalpha() and not suffixed.exists():
        return suffixed
    message = _("Nothing was written: the name {name} must end in {suffixes}.")
    suffixes = ", ".join(f".{suffix}" for suffix in formats)
    context.messages.warn(message.format(name=path.name, suffixes=suffixes))
    return None


def _remember_folder(context: CommandContext, path: Path) -> Path:
    context.preferences.last_folder = path.parent
    return path
