"""The table of predictions, against scikit-learn and the files that it is made from."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

import learnscope
from learnscope.engine.core.errors import InputError
from learnscope.engine.data.pairing import implied_response, looks_like_test_table
from learnscope.engine.data.table_source import TestTable as Attached
from learnscope.engine.export.predictions.columns import export_table
from learnscope.engine.export.predictions.rows import predicted_rows
from learnscope.engine.export.report import ReportOptions, chapters
from learnscope.engine.export.tables import data_frame
from learnscope.engine.runtime.progress import run_to_end
from learnscope.gui.cli.main import main
from tests.support import project, result_of, table

random = np.random.default_rng(0)
ALL = pd.DataFrame({"Id": range(1, 91), "y": 0, "a": random.normal(size=90).round(3)})
ALL["b"] = random.normal(size=90).round(3)
ALL["y"] = (ALL.a + random.normal(size=90) > 0).astype(int)
TRAIN, TEST = ALL[:60], ALL[60:].drop(columns="y")[::-1]


def source(frame, name="train.csv"):
    return table(frame.to_csv(index=False), name)


def paired(study="regression", train=TRAIN, test=TEST, **changes):
    attached = Attached(id="test.csv", title="test.csv", table=source(test).table)
    return project(study, None, source(train), target="y", data__test=attached, **changes)


def exported(chosen, columns=()):
    return data_frame(export_table(run_to_end(predicted_rows(chosen)), columns))


@pytest.mark.parametrize("positive", ["1", "0"])
def test_probabilities_and_thresholded_classes_equal_scikit_learns(positive):
    frame = exported(paired(positive=positive).changed({"threshold": 0.3}))
    peer = LogisticRegression(C=1e12, tol=1e-12).fit(TRAIN[["a", "b"]], TRAIN.y)
    expected = peer.predict_proba(TEST[["a", "b"]])
    assert list(frame) == ["Id", "y", "Pr(y = 0)", "Pr(y = 1)"]
    assert list(frame.Id) == list(TEST.Id)
    assert frame.iloc[:, 2:].to_numpy() == pytest.approx(expected, abs=1e-6)
    assert list(frame.y == int(positive)) == list(expected[:, int(positive)] >= 0.3)


@pytest.mark.parametrize("study", ["regression", "knn", "ensembles", "resampling"])
def test_each_tab_exports_its_own_model_under_its_threshold(study):
    few = {"model__members": 5} if study == "ensembles" else {}
    frame = exported(paired(study, **few).changed({"threshold": 0.2}))
    assert list(frame.y) == list(frame.iloc[:, -1] >= 0.2)
    if study in {"knn", "ensembles"}:
        labelled = paired(study, test=ALL[60:], **few)
        error = result_of(labelled).json()["values"]["test_error"]
        assert np.mean(exported(labelled).y != ALL.y[60:].to_numpy()) == pytest.approx(error)


@settings(max_examples=5)
@given(st.floats(-1, 0.5), st.sampled_from(["auto", "drop", "impute"]))
def test_neither_a_filter_nor_a_gap_loses_a_row(least, missing):
    gappy = TEST.assign(b=TEST.b.mask(TEST.Id % 4 == 0))
    start = paired(test=gappy, data__where=f"a > {least:.2f}", data__missing=missing)
    frame, is_kept = exported(start), (gappy.a > round(least, 2)).to_numpy()
    assert list(frame.Id) == list(TEST.Id)
    shown = result_of(start.changed({"view": "rows"})).table("predictions")
    assert list(frame["Pr(y = 1)"][is_kept]) == pytest.approx(list(data_frame(shown).probability))
    assert f": {(~is_kept).sum()}." in run_to_end(predicted_rows(start)).notes()[0]


def test_beside_a_leaderboard_it_says_whose_predictions_they_are():
    (note,) = run_to_end(predicted_rows(paired("resampling", view="compare"))).notes()
    assert "K = 5, which need not be the best" in note


def test_an_svms_scores_are_not_called_probabilities():
    assert list(exported(paired(model="svm")))[2:] == ["Score (y = 0)", "Score (y = 1)"]


def test_held_out_rows_come_with_their_numbers():
    start = project("regression", None, source(ALL[::-1]), target="a", holdout=0.2)
    frame = exported(start, "row,id,actual,prediction")
    assert list(exported(start)) == ["row", "Id", "a"]
    assert list(frame.Id) == list(91 - frame.row)
    error = result_of(start).json()["values"]["test_error"]
    assert np.mean((frame.a - frame["a (actual)"]) ** 2) == pytest.approx(error)


@pytest.mark.parametrize(
    ("chosen", "columns", "reason"),
    [
        (lambda: project("regression", "penguins"), (), "no rows to predict"),
        (lambda: project("data"), (), "no model"),
        (lambda: project("knn"), (), "for a table"),
        (paired, "id,z", "no column “z”"),
        (paired, "prediction,y=probability", "Two columns"),
    ],
)
def test_what_cannot_be_exported_is_refused_with_the_reason(chosen, columns, reason):
    with pytest.raises(InputError, match=reason):
        exported(chosen(), columns)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_command_line_keeps_ids_and_text_as_they_were(tmp_path, suffix):
    TRAIN.to_csv(tmp_path / "train.csv", index=False)
    test = TEST.assign(Id=[f"{k:04}" for k in TEST.Id], note="=1+1")
    test.to_csv(tmp_path / "test.csv", index=False)
    path = tmp_path / f"out.{suffix}"
    arguments = ["run", "regression", "--data", str(tmp_path / "train.csv"), "--set", "target=y"]
    arguments += ["--set", f"data.test={tmp_path / 'test.csv'}", "--set", "threshold=0"]
    assert main([*arguments, "--predictions", str(path), "--columns", "id,Label=y,note"]) == 0
    if suffix == "csv":
        assert path.read_bytes().splitlines()[:2] == [b"Id,Label,note", b"0090,1,'=1+1"]
    else:
        sheet = openpyxl.load_workbook(path).active
        assert [cell.value for cell in sheet[2]] == ["0090", 1, "=1+1"]


def test_python_gets_a_data_frame_with_whole_numbers():
    result = learnscope.run("knn", data=TRAIN, data__test=TEST, target="y")
    frame = result.predictions(["id", "prediction"])
    assert frame.dtypes.to_dict() == {"Id": np.int64, "y": np.int64}


@pytest.mark.parametrize(
    ("other", "name", "is_test", "response"),
    [
        (TEST, "new.csv", True, {"target": "y"}),
        (TEST.assign(y=None), "new.csv", True, {"target": "y"}),
        (ALL[60:], "my_test.csv", True, {}),
        (ALL[60:], "latest.csv", False, {}),
        (ALL[["Id", "y"]], "sample_submission.csv", False, {}),
    ],
)
def test_a_test_table_is_known_by_its_columns_or_its_name(other, name, is_test, response):
    training, opened = source(TRAIN), source(other, name)
    assert looks_like_test_table(training, opened) == is_test
    assert implied_response(training, opened.table) == response


@pytest.mark.parametrize("tab", ["regression", "resampling", "data"])
def test_a_report_has_the_leaderboard_and_the_model_in_use_unasked(tab):
    compared = paired("resampling", view="compare", rivals="tree(depth=1)", folds=2)
    work = compared.changed({"view": "estimate"}).changed({"use": "tree(depth=1)"}).on(tab)
    model, resampling, *_data = run_to_end(chapters(work, ReportOptions()))
    assert model.plots[0].title.startswith("Tree, Depth 1")
    leaderboard = result_of(compared).table("ranking").title
    assert leaderboard in [sheet.title for sheet in resampling.sheets]


def test_the_gaps_of_a_test_table_warn_only_where_it_is_scored():
    for test, is_scored in ((TEST, False), (ALL[60:], True)):
        notes = result_of(paired(test=test.assign(b=test.b.mask(test.Id % 4 == 0)))).notes
        assert [note.is_warning for note in notes if "imputed in" in note.text] == [is_scored]
