import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import format_number
from learnscope.engine.project.project import Project
from learnscope.engine.runtime.progress import run_to_end
from learnscope.engine.teaching.facts import Fact
from learnscope.engine.teaching.lesson import Attempt
from learnscope.engine.teaching.lesson_file import lesson_from
from learnscope.engine.teaching.lesson_numbers import Target, typed_number
from learnscope.engine.teaching.lesson_report import answer_chapters

STEP = """
[[step]]
tab = "metrics"
set.matrix = [[1, 1], [1, 1]]
then.matrix = [[3, 1], [1, 5]]
question = "It is [[accuracy]] now. And then?"
"""


def lesson(*steps):
    return lesson_from('title = "Sums"' + "".join(STEP + step for step in steps))


def text_of(step):
    return run_to_end(step.filled_text(Project()))


@pytest.mark.parametrize(
    ("tolerance", "right", "wrong"),
    [
        ("tolerance = 0.01", ["0.79", "0.81", "4/5", "80%", " 0,8 "], ["0.789", "80", "0.5"]),
        ("tolerance = '10%'", ["0.72", "0.88"], ["0.71", "0.89", "-0.8"]),
        ("tolerance = 0", ["0.8"], ["0.8001"]),
        ("", ["0.808"], ["0.809"]),
    ],
)
def test_a_number_is_right_within_the_tolerance_of_the_revealed_value(tolerance, right, wrong):
    [step] = lesson(f"number = 'accuracy'\n{tolerance}").steps
    text = text_of(step)
    assert [each for each in right + wrong if step.is_right(each, text)] == right


@given(st.floats(-1e12, 1e12))
def test_the_number_on_screen_is_always_right(value):
    target = Target(Fact(value, format_number(value)), 0, "0")
    assert target.accepts(typed_number(target.fact.text))


@pytest.mark.parametrize("text", ["", "half", "1/0", "nan", "inf", "1e999", "%", "1+1"])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(InputError, match="is not a number"):
        typed_number(text)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("tolerance = 0", "without “number”"),
        ("number = 3", r"number: This must be text"),
        ("number = 'accuracy'\ntolerance = -1", "tolerance: Give a number"),
        ("number = 'accuracy'\ntolerance = true", "tolerance: Give a number"),
        ("number = 'accuracy'\nchoices = ['a', 'b']\nanswer = 1", "not both"),
        ("number = 'nope'", "nothing called “nope”"),
        ("number = 'positive'", "“positive” is not a number"),
    ],
)
def test_a_mistake_in_the_question_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        text_of(lesson(keys).steps[0])


def test_a_report_has_every_question_but_no_answer_to_one_not_tried():
    number, choice = "number = 'accuracy'", "choices = ['Up', 'Down']\nanswer = 1"
    sums = lesson(number, choice, choice, number)
    attempts = {k: Attempt(a, text_of(sums.steps[k])) for k, a in enumerate(["4/5", 1, None])}
    [chapter] = run_to_end(answer_chapters(sums, attempts, Project()))
    lines = [passage.text for passage in chapter.passages]
    assert chapter.values == [("Answered", "2 / 4"), ("Right", "1 / 4")]
    assert {"Right: 4/5", "Wrong: (2) Down", "The right answer: (1) Up"} < set(lines)
    assert lines[-2:] == ["It is 0.5 now. And then?", "Not answered."]
