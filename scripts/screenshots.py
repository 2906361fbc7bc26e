"""Take the screenshots of the docs: `xvfb-run .venv/bin/python -m scripts.screenshots`."""

import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest

from engine.studies import STUDIES
from gui.app import prepare_interpreter
from gui.system import start_qt
from gui.window import Window

application = start_qt(with_display=True)
collector = prepare_interpreter()
with tempfile.TemporaryDirectory() as folder:
    window = Window(QSettings(str(Path(folder, "memory.ini")), QSettings.Format.IniFormat))
    window.appearance.choose("light")
    window.show()
    for study in STUDIES:
        window.document.show_study(study)
        while not window.is_idle:
            QTest.qWait(20)
        QTest.qWait(200)
        window.grab().save(f"docs/images/{study}.png")
    window.close()
