"""A test table is read in the terms of the table that trains."""

import numpy as np
import pytest

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.problem import problem
from learnscope.engine.data.table_notes import column_notes
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.project.request import project_for
from learnscope.engine.project.saving import SUFFIX
from learnscope.engine.project.saving.packing import project_bytes
from learnscope.engine.runtime.progress import run_to_end
from tests.engine.data.test_missing import with_test
from tests.support import table

TRAINING = "x,c,y\n1,Red,1\n2,Blue,2\n6,Blue,4\n"


def tried_on(text, training=TRAINING, as_classes=False, **changes):
    made = problem(with_test(table(training), text).changed(changes), as_classes, 0, 1)
    return made.test, " ".join(made.notes)


def test_unseen_levels_are_named_and_gaps_are_not():
    test, notes = tried_on("x,c\n1,Green\n2,\n3,Pink\n4,Red\n")
    assert test.raw[:, 1].tolist() == [0, 0, 0, 1]
    assert "so they are imputed: c (“Green”, “Pink”)." in notes


def test_a_level_in_another_case_is_that_level_for_expressions_too():
    test, notes = tried_on("x,c\n1,RED\n2,red\n3,blue\n", derived='r = c == "Red"')
    assert test.raw[:, 1:].tolist() == [[1, 1], [1, 1], [0, 0]]
    assert "imputed" not in notes
    assert "stay apart" not in notes


def test_spaces_around_a_level_do_not_count():
    padded = DataTable((Variable("c", np.zeros(1), (" Red ",)),))
    cleaned = table(TRAINING).cleaned_alike(padded)
    assert cleaned.variables[0].levels == ("Red",)


def test_levels_that_training_tells_apart_by_case_are_not_guessed():
    test, notes = tried_on("g\nAa\naa\nAA\n", "g,y\nAA,1\nAA,2\nAa,3\n")
    assert test.raw[1, 0] == test.raw[2, 0] != test.raw[0, 0]
    assert "imputed: g (“aa”)" in notes


def test_stray_words_are_imputed_and_named():
    text = "x,c\nten,Red\n5,Red\nask,Red\n7,Red\n9,Red\n"
    test, notes = tried_on(text, derived="d = 2 * x")
    assert test.raw[:, [0, 2]].T.tolist() == [[3, 5, 3, 7, 9], [6, 10, 6, 14, 18]]
    assert "count as missing: x (“ask”, “ten”)." in notes
    assert "kept as text" not in notes
    assert tried_on("x,c\nten,Red\n")[0].raw.tolist() == [[3, 1]]


def test_numbers_beside_stray_words_keep_their_decimal_comma():
    test, _notes = tried_on('x,c\n"2,5",Red\n1.234,Red\nten,Red\nask,Red\n')
    assert test.raw[:, 0].tolist() == [2.5, 1234, 3, 3]


def test_a_class_without_training_rows_counts_only_the_rows_that_are_scored():
    text, training = "x,y\n1,new\n,new\n2,a\n", "x,y\n1,a\n2,b\n3,a\n"
    assert "errors: new (2)" in tried_on(text, training, True)[1]
    assert "errors: new (1)" in tried_on(text, training, True, missing="drop")[1]


def test_the_notes_do_not_clean_the_test_table_again(monkeypatch):
    data = with_test(table(TRAINING), "x,c\n" + "".join(f"{x},Red\n" for x in (*range(6), 999)))
    assert data.test_set
    monkeypatch.setattr(TableSource, "cleaned_alike", None)
    assert "x = 999 (1)" in column_notes(data, data.predictors)[0].text


@pytest.mark.parametrize(
    ("trained", "tested", "expected"),
    [
        ("13/01/2024", "01/02/2024", "2024-02-01"),
        ("01/13/2024", "01/02/2024", "2024-01-02"),
        ("13/01/2024", "01/22/2024", "2024-01-22"),
        ("2024-01-13", "01/02/2024", None),
    ],
)
@pytest.mark.parametrize("is_saved", [False, True])
def test_dates_that_cannot_decide_follow_training(tmp_path, trained, tested, expected, is_saved):
    training, test, saved = tmp_path / "a.csv", tmp_path / "b.csv", tmp_path / f"c{SUFFIX}"
    training.write_text(f"day,y\n{trained},1\n{trained},2\n")
    test.write_text(f"day,y\n{tested},1\n")
    start, changes = "data", {"data": training}
    if is_saved:
        saved.write_bytes(project_bytes(run_to_end(project_for(start, changes))))
        start, changes = str(saved), {}
    opening = project_for(start, {**changes, "data.test": test})
    if expected is None:
        with pytest.raises(InputError, match="ambiguous"):
            run_to_end(opening)
    else:
        day = run_to_end(opening).data.test.table.by_name["day"]
        assert day.cell_text(day.values[0]) == expected
