"""Qt's own file dialog speaks the window's language."""

from xml.etree import ElementTree

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QFileDialog, QLabel, QPushButton

from learnscope import resources


def test_the_file_dialog_is_in_korean(user, tmp_path, english_after):
    user.menu("View", "Language", "한국어")
    dialog = QFileDialog(user.window, directory=str(tmp_path))
    dialog.setOption(QFileDialog.Option.DontUseNativeDialog)
    texts = [each.text() for kind in (QLabel, QPushButton) for each in dialog.findChildren(kind)]
    assert len(texts) >= 5
    assert [text for text in texts if text.isascii()] == []
    # The compiled file is up to date with its source.
    for context in ElementTree.parse(resources.FOLDER / "qt" / "ko.ts").iter("context"):
        for source, translation in context.iter("message"):
            found = QCoreApplication.translate(context.findtext("name"), source.text)
            assert found == translation.text
