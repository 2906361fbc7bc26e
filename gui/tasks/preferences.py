"""The user's preferences, which are remembered from one start to the next."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

_MAX_RECENT_FILES = 10


class Preferences:
    """Typed access to a `QSettings`. No other class knows its keys."""

    def __init__(self, settings: QSettings) -> None:
        self._settings = settings

    @property
    def language(self) -> str:
        return str(self._settings.value("language", "system"))

    @property
    def colour_scheme(self) -> str:
        return str(self._settings.value("theme", "system"))

    @property
    def study_id(self) -> str:
        """The tab that was open last. It may no longer exist."""
        return str(self._settings.value("study", ""))

    @property
    def shows_explanation(self) -> bool:
        return self._settings.value("explain", False, bool) is True

    @property
    def geometry(self) -> QByteArray | None:
        geometry = self._settings.value("geometry")
        return geometry if isinstance(geometry, QByteArray) else None

    @property
    def last_folder(self) -> Path:
        """Where file dialogs start."""
        return Path(str(self._settings.value("folder", Path.home())))

    @last_folder.setter
    def last_folder(self, folder: Path) -> None:
        self._settings.setValue("folder", str(folder))

    @property
    def recent_files(self) -> list[Path]:
        """The newest comes first."""
        names = self._settings.value("recent", [], list)
        return [Path(str(name)) for name in names] if isinstance(names, list) else []

    def add_recent_file(self, path: Path) -> None:
        paths = list(dict.fromkeys([path.absolute(), *self.recent_files]))[:_MAX_RECENT_FILES]
        self._settings.setValue("recent", list(map(str, paths)))

    def save_session(
        self,
        *,
        geometry: QByteArray,
        study_id: str,
        colour_scheme: str,
        language: str,
        shows_explanation: bool,
    ) -> None:
        """Write the state of a closing window to disk."""
        self._settings.setValue("geometry", geometry)
        self._settings.setValue("study", study_id)
        self._settings.setValue("theme", colour_scheme)
        self._settings.setValue("language", language)
        self._settings.setValue("explain", shows_explanation)
        self._settings.sync()
