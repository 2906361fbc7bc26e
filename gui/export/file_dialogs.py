"""Asking for files, starting in the folder that was last used."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from learnscope.engine.core.i18n import _

if TYPE_CHECKING:
    from learnscope.gui.shell.window import Window


def ask_to_open(window: "Window", title: str, kind: str, suffixes: list[str]) -> Path | None:
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    kinds = f"{kind} ({patterns});;" + _("All files (*)")
    name, _kind = QFileDialog.getOpenFileName(window, title, str(last_folder(window)), kinds)
    return _remembered(window, Path(name)) if name else None


def ask_for_folder(window: "Window", title: str) -> Path | None:
    if name := QFileDialog.getExistingDirectory(window, title, str(last_folder(window))):
        window.memory.setValue("folder", name)
    return Path(name) if name else None


def ask_to_write(
    window: "Window", title: str, suggested: str | Path, formats: Mapping[str, str]
) -> Path | None:
    """A path that ends in one of the formats' suffixes."""
    filters = {f"{kind} (*.{suffix})": suffix for suffix, kind in formats.items()}
    dialog = QFileDialog(window, title, str(last_folder(window) / suggested), ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the suffix itself, so that it asks before replacing the right file.
    dialog.setDefaultSuffix(next(iter(formats)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    accepted = dialog.exec()
    dialog.deleteLater()
    if not accepted:
        return None
    path = _remembered(window, Path(dialog.selectedFiles()[0]))
    if path.suffix[1:].lower() in formats:
        return path
    # Qt takes the end of a name such as “week 1.2” for a suffix, and has asked about that file.
    suffixed = Path(f"{path}.{dialog.defaultSuffix()}")
    if not path.suffix[1:].isalpha() and not suffixed.exists():
        return suffixed
    message = _("Nothing was written: the name {name} must end in {suffixes}.")
    window.banner.say(message.format(name=path.name, suffixes=", ".join(f".{s}" for s in formats)))
    return None


def last_folder(window: "Window") -> Path:
    return Path(str(window.memory.value("folder", Path.home())))


def _remembered(window: "Window", path: Path) -> Path:
    window.memory.setValue("folder", str(path.parent))
    return path
