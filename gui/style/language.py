"""The language of the window: our own text, and Qt's in its standard dialogs."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QObject, QTranslator, Signal

from learnscope.engine.core import i18n


class Language(QObject):
    """Installs the chosen translations. `choice` is a language code, or "system"."""

    changed = Signal()

    def __init__(self, choice: str, parent: QObject) -> None:
        super().__init__(parent)
        self._translator = QTranslator(self)
        self.set_language(choice)

    def set_language(self, choice: str) -> None:
        """One of `i18n.LANGUAGES`. Anything else follows the system."""
        self.choice = choice if choice in i18n.LANGUAGES else "system"
        wanted = [choice, *(name.partition("-")[0] for name in QLocale.system().uiLanguages())]
        language = next((name for name in wanted if name in i18n.LANGUAGES), "en")
        i18n.use(language)
        QCoreApplication.removeTranslator(self._translator)
        folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if language != "en" and self._translator.load(f"qtbase_{language}", folder):
            QCoreApplication.installTranslator(self._translator)
        self.changed.emit()
