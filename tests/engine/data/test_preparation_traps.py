"""What a student must be told about test rows, and what must not leak into a response."""

import pytest

from learnscope.engine.data import edits, table_source
from tests.support import project, result_of, table


def test_a_class_that_only_the_test_rows_have_is_named():
    work = project("regression", data="iris", model="lda", data__test_where="row() > 90")
    assert any(
        "no training row" in note.text and "virginica (50)" in note.text
        for note in result_of(work).notes
    )


def test_a_new_definition_of_the_response_takes_its_source_from_the_predictors():
    work = project("regression", data="auto_mpg", data__derived="High = mpg > 25", target="High")
    work = work.changed({"features": ["weight", "year"]})
    work = work.changed(edits.set_expression(work.data, "High", "weight > 3000"))
    assert "weight" not in [each.name for each in work.data.predictors]


def test_a_source_that_was_picked_for_this_response_stays():
    work = project("regression", data="auto_mpg", data__derived="High = mpg > 25", target="High")
    work = work.changed({"features": ["mpg", "year"]})
    work = work.changed(edits.set_expression(work.data, "High", "mpg > 30"))
    assert work.data.features == ("mpg", "year")


def with_test_table(train, test, **changes):
    second = table_source.TestTable(id="later", title="later", table=table(test).table)
    return project("regression").opened(table(train)).changed({"data.test": second, **changes})


def line(rows):
    return "x,y\n" + "".join(f"{k * 7 % 11},{2 * k + 0.5}\n" for k in rows)


def test_a_trend_goes_on_in_the_test_table():
    changes = {"data.derived": "t = row()", "features": ["t"], "target": "y"}
    work = with_test_table(line(range(30)), line(range(30, 40)), **changes)
    assert result_of(work).json()["values"]["test_error"] == pytest.approx(0, abs=1e-12)


def test_a_likely_missing_code_in_the_test_table_is_named():
    work = with_test_table(line(range(30)), line(range(30, 60)) + "999,120\n")
    assert any("later: x = 999 (1)" in note.text for note in result_of(work).notes)


def test_a_baseline_that_the_filter_removes_is_named():
    work = project("regression", data="iris", target="sepal_length")
    work = work.changed({"data.baseline": "species=setosa", "data.where": 'species != "setosa"'})
    assert any("its baseline is “versicolor”" in note.text for note in result_of(work).notes)


@pytest.mark.parametrize(("sign", "is_told"), [(">=", True), ("!=", False)])
def test_an_alphabetical_comparison_spells_out_its_order(sign, is_told):
    months = table("month,y\n" + "Jul,1\nAug,2\nJun,3\n" * 4)
    notes = months.changed({"where": f'month {sign} "Jul"'}).preparation_notes
    assert any("Aug, Jul, Jun" in text for text in notes) == is_told
