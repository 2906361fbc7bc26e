import pytest
from PySide6.QtGui import QGuiApplication


@pytest.mark.parametrize(("language", "fit"), [("Python", "smf.ols("), ("R", "<- lm(")])
def test_the_tab_is_copied_as_a_script(user, language, fit):
    user.open_tab("Regress and classify")
    user.menu("Edit", f"Copy as {language}")
    assert fit in QGuiApplication.clipboard().text()


def test_a_saved_script_never_replaces_another_file_with_its_data(user, tmp_path):
    (own := tmp_path / "work-data.csv").write_text("mine")
    user.open_tab("Regress and classify")
    user.answer(tmp_path / "work.py")
    user.menu("File", "Export Script…")
    assert own.read_text() == "mine"
    assert '"work-data-2.csv"' in (tmp_path / "work.py").read_text("utf-8")
    assert (tmp_path / "work-data-2.csv").stat().st_size
