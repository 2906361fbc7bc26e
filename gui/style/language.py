"""The language of the window: our own text, and Qt's in its standard dialogs."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QObject, QTranslator, Signal

from learnscope import resources
from learnscope.engine.core import i18n


class Language(QObject):
    """Installs the chosen translations. `choice` is a language code, or "system"."""

    changed = Signal()

    def __init__(self, choice: str, parent: QObject) -> None:
        super().__init__(parent)
        self._translators = QTranslator(self), QTranslator(self)
        self.set_language(choice)

    def set_language(self, choice: str) -> None:
        """One of `i18n.LANGUAGES`. Anything else follows the system."""
        self.choice = choice if choice in i18n.LANGUAGES else "system"
        wanted = [choice, *(name.partition("-")[0] for name in QLocale.system().uiLanguages())]
        language = next((name for name in wanted if name in i18n.LANGUAGES), "en")
        i18n.use(language)
        folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        # Ours fills the gaps in Qt's.
        files = [(f"qtbase_{language}", folder), (language, str(resources.FOLDER / "qt"))]
        for translator, file in zip(self._translators, files, strict=True):
            QCoreApplication.removeTranslator(translator)
            if language != "en" and translator.load(*file):
                QCoreApplication.installTranslator(translator)
        self.changed.emit()
