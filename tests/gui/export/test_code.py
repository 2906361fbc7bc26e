"""Scripts from the command line."""

from learnscope.gui.cli.run_command import run


def test_code_prints_only_the_script(capsys):
    assert run(["regression", "--code", "python"]) == 0
    text = capsys.readouterr().out
    assert "smf.ols(" in text
    compile(text, "script", "exec")


def test_with_out_the_script_is_saved_with_its_data(tmp_path, capsys):
    assert (
        run(["regression", "--data", "diabetes", "--code", "python", "--out", str(tmp_path)]) == 0
    )
    assert {path.name for path in tmp_path.iterdir()} == {"regression.py", "regression-data.csv"}
    assert (tmp_path / "regression.py").read_text(encoding="utf-8") == capsys.readouterr().out
