"""Copy as Command, checked by running the line that it gives."""

import json
import shlex

import pytest

from learnscope.engine.core.errors import InputError
from learnscope.engine.data import edits
from learnscope.engine.export.command import command_for
from learnscope.engine.project.presets import presets
from learnscope.engine.project.request import project_for
from learnscope.engine.project.saving.packing import project_bytes
from learnscope.engine.runtime.progress import run_to_end
from learnscope.engine.studies.registry import STUDIES
from learnscope.gui.cli.main import main
from tests.support import project, result_of, table


@pytest.fixture
def reproduces(capsys):
    def check(view, saved=None):
        line = command_for(view, saved)
        assert main([*shlex.split(line)[1:], "--json"]) == 0
        printed, wanted = json.loads(capsys.readouterr().out), result_of(view).json()
        assert (printed["values"], printed["tables"]) == (wanted["values"], wanted["tables"])
        return line

    return check


@pytest.mark.parametrize("study", STUDIES)
def test_a_preset_takes_no_more_than_its_name(study):
    assert command_for(project(study)) == f"learnscope run {study}"
    for name in presets(study):
        line = command_for(project(study, name))
        assert len(line) <= len(f"learnscope run {study} --preset {name}")


@pytest.mark.parametrize(
    ("view", "words"),
    [
        (project("knn", model__k=7), "knn --set model.k=7"),
        (project("knn", data="moons", model="tree"), "knn --data moons --set model=tree"),
        (project("bias-variance", "lecture", x0=3), "bias-variance --preset lecture --set x0=3"),
        (project("bias-variance", function="2 sin(x)"), 'bias-variance --set "function=2 sin(x)"'),
        (
            project("metrics").changed({"source": "knn", "knn.model.k": 3}),
            "metrics --set source=knn --set knn.model.k=3",
        ),
        (project("knn", data="diabetes"), "knn"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_only_what_differs_is_named(view, words, reproduces):
    assert reproduces(view) == f"learnscope run {words}"


def test_settings_that_follow_others_and_every_digit_survive(reproduces):
    reproduces(project("bias-variance", model="knn").changed({"model.k": 4, "noise": 0.1 + 0.2}))
    erased = project("knn").data.sample(1).x[:2].tolist()
    reproduces(project("knn", data__erased=erased, data__added="1,1,0;2,2,1"))
    reproduces(project("ensembles", model="adaboost", model__base__depth=2, model__members=5))


def test_a_file_is_named_with_how_it_was_read(tmp_path, reproduces):
    path = tmp_path / "it's $5 (2).csv"
    path.write_text('"a, b";c;y\n' + "".join(f"1.{k}00;{k % 3};{k * k}\n" for k in range(9)))
    changes = {"data.numbers": "comma", "features": '"a, b"'}
    assert "data.numbers=comma" in reproduces(
        run_to_end(project_for("regression", {"data": path, **changes}))
    )


def test_what_no_file_holds_needs_the_saved_project(tmp_path, reproduces):
    work = project("regression", source=table("x,y\n1,2\n2,3\n3,5\n4,4\n"))
    with pytest.raises(InputError, match="Save the project"):
        command_for(work)
    path = tmp_path / "p.learnscope"
    path.write_bytes(project_bytes(work))
    assert reproduces(work, (path, work)) == f"learnscope run {path}"
    assert reproduces(work.on("data"), (path, work)).endswith("--study data")
    assert reproduces(work.changed({"model": "ridge"}), (path, work)).endswith("--set model=ridge")
    elsewhere = work.on("bias-variance").pinning(work)
    path.write_bytes(project_bytes(elsewhere))
    assert reproduces(elsewhere, (path, elsewhere)) == f"learnscope run {path}"
    with pytest.raises(InputError, match="Save the project"):
        command_for(work.changed(edits.set_cells(work.data, 0, 0, [["9"]])), (path, work))
