import json
import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QImage

from learnscope.engine.results.result import Column, Result, Table
from learnscope.gui.cli.main import main
from learnscope.gui.cli.terminal import report
from tests.support import run


def learnscope(*arguments, **variables):
    """The real command, with no display."""
    hidden = {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}
    environment = {k: v for k, v in os.environ.items() if k not in hidden} | variables
    command = [sys.executable, "main.py", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)


def test_json_holds_the_settings_and_the_engines_result(capsys):
    assert main(["run", "knn", "--data", "moons", "--set", "model.k=3", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed.pop("study"), printed.pop("settings")["model.k"]) == ("knn", 3)
    assert printed == run("knn", data="moons", model__k=3)


def test_a_file_is_read_as_told_and_tested_on_another(capsys, tmp_path):
    (tmp_path / "a.csv").write_text("1.000;é\n5.000;b\n", encoding="cp1252")
    options = (
        f"data.encoding=cp1252 data.header=none data.numbers=comma data.test={tmp_path / 'a.csv'}"
    )
    settings = [
        word for option in f"{options} model.k=1 query=1200".split() for word in ("--set", option)
    ]
    assert main(["run", "knn", "--data", str(tmp_path / "a.csv"), "--json", *settings]) == 0
    values = json.loads(capsys.readouterr().out)["values"]
    assert (values["prediction"], values["test_error"]) == ("é", 0)


def test_tables_are_printed_for_reading(capsys):
    main(["run", "bias-variance", "--preset", "lecture"])
    assert "  32.09436  6.9552496  0.6985917" in capsys.readouterr().out


def test_help_lists_presets_and_the_settings_of_every_model(capsys):
    assert main(["run", "bias-variance", "--help"]) == 0
    printed = capsys.readouterr().out
    assert all(word in printed for word in ("lecture", "noise=5", "model.k=", "page.dpi=300"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "Name a study"),
        ("kmeans", "neither a file nor one of bias-variance"),
        ("knn --preset nope", "There are: default"),
        ("knn --set k", "KEY=VALUE"),
        ("knn --set k=3", "model.k"),
        ("knn --set model.k=500", "200"),
        ("knn --data missing.rda", "neither a file"),
        ("knn --data auto_mpg", "“mpg” is a number"),
        ("knn --data auto_mpg --set target=cylinders", "--set data.categorical=origin,cylinders"),
        ("metrics --data iris", "No column"),
        ("data --data moons", "not a table"),
        ("data --set data.encoding=cp949", "--data"),
        ("knn --format png", "needs --out"),
        ("knn --out x --format bmp", "bmp"),
        ("knn --set page.dpi=2400 --set page.width=900", "page.dpi"),
        ("bias-variance --set function=x.__class__", "function"),
        ("bias-variance --set noise=inf", "noise"),
        ("bias-variance --out README.md/x", "Could not write"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(qapp, capsys, arguments, cause):
    assert main(["run", *arguments.split()]) == 2
    printed = capsys.readouterr()
    assert cause in printed.err
    assert (printed.out, printed.err.count("\n")) == ("", 1)


def test_exports_need_no_display(tmp_path):
    options = [
        "--format",
        "png,svg,pdf,csv,xlsx",
        "--set",
        "view=tradeoff",
        "--set",
        "page.dpi=100",
    ]
    done = learnscope("run", "bias-variance", "--out", tmp_path, *options)
    assert (done.returncode, done.stderr) == (0, "")
    suffixes = {file.suffix for file in tmp_path.glob("bias-variance-tradeoff.*")}
    assert suffixes == {".png", ".svg", ".pdf", ".csv", ".xlsx"}
    assert QImage(str(tmp_path / "bias-variance-tradeoff.png")).width() == 630


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_the_window_says_what_to_do_without_a_display():
    done = learnscope()
    assert done.returncode == 2
    assert "learnscope run" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs these libraries")
def test_a_missing_library_is_named_with_the_command_that_installs_it(tmp_path):
    (tmp_path / "libxcb-icccm.so.4").touch()
    done = learnscope(LD_LIBRARY_PATH=str(tmp_path))
    assert done.returncode == 2
    assert "libxcb-icccm.so.4" in done.stderr
    assert "apt-get install" in done.stderr


def test_no_heavy_library_loads_before_the_first_plot(tmp_path):
    program = (
        "import sys; from learnscope.gui.style.start import start_qt; app = start_qt(True)\n"
        "from learnscope.gui.shell.app import QSettings, Window\n"
        f"window = Window(QSettings({str(tmp_path / 'm.ini')!r}, QSettings.Format.IniFormat))\n"
        "while not window.is_idle: app.processEvents()\n"
        "window.close()\n"
        "heavy = 'scipy pandas numba sklearn learnscope.engine.data.table_source'.split()\n"
        "print(set(heavy) & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_columns_line_up_when_letters_are_two_places_wide():
    columns = [Column("a", "이름", ["x", "평균값"]), Column("b", "n", [1, 22])]
    lines = report(Result([], [], [Table("t", "", columns)])).strip().splitlines()
    assert lines == ["이름     n", "x        1", "평균값  22"]
