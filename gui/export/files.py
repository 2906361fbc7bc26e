"""Writing files so that a failure leaves what was there before."""

from pathlib import Path

from PySide6.QtCore import QSaveFile

from engine.errors import InputError
from engine.i18n import _


def save(path: Path, content: bytes) -> None:
    file = QSaveFile(str(path))
    written = 0 if file.open(QSaveFile.OpenModeFlag.WriteOnly) else -1
    # A full disk first takes part of a write, and only names the error on the next.
    while 0 <= written < len(content):
        content = content[written:]
        written = file.write(content) or -1
    if written < 0 or not file.commit():
        raise _failure(path, file.errorString())


def make_folder(path: Path, private: bool = False) -> None:
    try:
        path.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
    except OSError as error:
        raise _failure(path, error.strerror or str(error)) from None


def _failure(path: Path, reason: str) -> InputError:
    return InputError(_("Could not write {path}: {reason}.").format(path=path, reason=reason))
