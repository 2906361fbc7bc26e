"""What a student must be told about test rows, and what must not leak into a response."""

from learnscope.engine.data import edits
from tests.support import project, result_of


def test_a_class_that_only_the_test_rows_have_is_named():
    work = project("regression", data="iris", model="lda", data__test_where="row() > 90")
    assert any(
        "no training row" in note.text and "virginica (50)" in note.text
        for note in result_of(work).notes
    )


def test_a_new_definition_of_the_response_takes_its_source_from_the_predictors():
    work = project("regression", data="auto_mpg", data__derived="High = mpg > 25", target="High")
    work = work.changed(edits.set_role(work.data, "year", "ignored"))
    assert "weight" in work.data.features
    work = work.changed(edits.set_expression(work.data, "High", "weight > 3000"))
    assert "weight" not in [each.name for each in work.data.predictors]


def test_a_source_that_was_picked_for_this_response_stays():
    work = project("regression", data="auto_mpg", data__derived="High = mpg > 25", target="High")
    work = work.changed({"features": ["mpg", "year"]})
    work = work.changed(edits.set_expression(work.data, "High", "mpg > 30"))
    assert work.data.features == ("mpg", "year")
