import copy
import json
import re
import tomllib
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnscope.engine.core.errors import InputError
from learnscope.engine.project.project import Project
from learnscope.engine.results.result import Layout, Press
from learnscope.engine.runtime.progress import run_to_end
from learnscope.engine.teaching import prose
from learnscope.engine.teaching.facts import Facts, UnknownFact
from learnscope.engine.teaching.lesson_file import bundled, lesson_from, read_lesson
from learnscope.engine.teaching.maps import map_plot
from learnscope.engine.teaching.prose import DisplayMath
from learnscope.gui.cli.lesson_command import print_lesson
from tests.support import ROOT, result_of, table

PANEL_WIDTH = 270
LANGUAGES = ["en", "ko"]
STEPS = {
    f"{name}-{number}": step
    for name, lesson in bundled().items()
    for number, step in enumerate(lesson.steps, 1)
}
MAPS = {name: step.map for name, step in STEPS.items() if step.map}
SPOTS = {
    f"{name}-{spot.model or spot.label}": spot
    for name, chart in MAPS.items()
    for spot in chart.spots
    if spot.setup
}

SMALL = {
    "title": "A line",
    "step": [
        {
            "title": {"en": "Bias", "ko": "편향"},
            "tab": "bias-variance",
            "preset": "underfit",
            "set": {"n": 20, "repeats": 5, "complexities": [1]},
            "text": "With **[[set.n]]** points: $$ b^2 = [[bias_squared]] $$",
            "question": "And with a cubic?",
            "choices": ["Less", {"en": "More", "ko": "증가"}],
            "answer": 1,
            "then": {"model.degree": 3},
            "pin": True,
            "outcome": "From [[before.bias_squared]] to [[bias_squared]].",
            "claims": ["set.model.degree > before.set.model.degree"],
            "map": {"x": "Flexibility", "spot": [{"model": "knn", "at": [1, 2], "tab": "metrics"}]},
        }
    ],
}


def each(named):
    return pytest.mark.parametrize("it", named.values(), ids=named)


def toml(value):
    """A value as inline TOML, whose strings and numbers are close enough to JSON's."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml(key)} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def written(lesson):
    return "\n".join(f"{key} = {toml(value)}" for key, value in lesson.items())


def small(**changes):
    """The small lesson's text, with keys of its step replaced, or removed by None."""
    step = {key: v for key, v in (SMALL["step"][0] | changes).items() if v is not None}
    return written(SMALL | {"step": [step]})


def bare(**step):
    return written({"title": "A lesson", "step": [step]})


def tell(text, project=None):
    return run_to_end(lesson_from(text).steps[0].filled_text(project or Project()))


def texts_of(lesson):
    yield lesson.title
    for step in lesson.steps:
        yield from (step.title, step.text, step.question, *step.choices, step.outcome)
        if step.map:
            yield from (step.map.title, step.map.x, step.map.y)
            yield from (text for spot in step.map.spots for text in (spot.label, spot.group))


# The bundled lessons


def test_the_course_runs_from_estimating_f_to_the_bootstrap():
    names = list(bundled())
    assert (len(names), names[0], names[-1]) == (15, "estimating-f", "bootstrap")


@each(STEPS)
def test_a_step_is_told_in_both_languages_and_its_claims_hold(it, monkeypatch):
    for language in LANGUAGES:
        monkeypatch.setattr(prose, "language", lambda language=language: language)
        telling = run_to_end(it.filled_text(Project()))
        assert telling.failed == []
        blocks = [*telling.text, *telling.question, *telling.outcome]
        words = " ".join([*(block.text for block in blocks), *telling.choices])
        assert bool(re.search("[가-힣]", words)) == (language == "ko")
        assert not re.search(r"\[\[|\*\*|\{\?\}|undefined", words)
        for formula in (block for block in blocks if isinstance(block, DisplayMath)):
            assert formula.width <= PANEL_WIDTH, formula.text
            assert formula.text.isascii()


@each({name: step for name, step in STEPS.items() if str(step.question)})
def test_a_question_has_claims_an_outcome_and_something_to_reveal(it):
    assert it.claims
    assert str(it.outcome)
    assert it.revealed(Project()).flat() != it.setup.applied(Project()).flat()


def on_screen(result):
    tables = () if result.layout == Layout.GRID else result.tables
    return replace(result, values=[each for each in result.values if each.headline], tables=tables)


@each({name: step for name, step in STEPS.items() if step.choices and "view" in step.then})
def test_an_answer_that_another_view_reveals_is_not_on_screen_before(it):
    start = it.setup.applied(Project())
    facts = Facts(start, on_screen(result_of(start)))
    proven = []
    for claim in it.claims:
        with suppress(UnknownFact):
            proven += [claim] * claim.holds(facts)
    assert proven != it.claims


@each(bundled())
def test_both_languages_have_the_same_blanks_and_formulas(it):
    for text in filter(str, texts_of(it)):
        assert list(text.by_language) == LANGUAGES, str(text)
        english, korean = text.by_language.values()
        for pattern in (r"\[\[.*?\]\]", r"(?s)\$\$.*?\$\$"):
            assert set(re.findall(pattern, english)) == set(re.findall(pattern, korean))
        assert english.count("**") == korean.count("**")


@each(bundled())
def test_no_korean_particle_depends_on_how_a_number_is_read(it):
    for text in filter(str, texts_of(it)):
        assert not re.search(r"\]\](?:[은는이가을를와과]|으?로)[\s,.]", text.by_language["ko"])


@each(bundled())
def test_the_right_choice_is_not_always_in_one_place(it):
    assert len({step.answer for step in it.steps if step.choices}) > 1


@pytest.mark.usefixtures("rough_grids")
@each(SPOTS)
def test_a_spot_shows_its_own_model(it):
    project = it.setup.applied(Project())
    assert project.data_warning is None
    assert result_of(project).plots
    assert project.flat()["model"] == it.model or not it.model


def test_the_map_counts_ensembles_as_non_parametric():
    groups = {mark.key: mark for mark in map_plot(MAPS["kinds-of-model-3"]).marks}
    forest = SPOTS["kinds-of-model-3-forest"]
    assert forest.y in groups["Non-parametric"].y


@each(MAPS)
def test_each_spot_has_a_row_of_its_own_and_answers_a_click(it):
    grab = map_plot(it).grab
    for number, spot in enumerate(it.spots):
        assert all(abs(spot.y - other.y) >= 5 for other in it.spots[:number])
        press = Press(spot.x, spot.y, reach_x=3, reach_y=3)
        drag = grab(press)
        assert (drag and drag(press)) == ({"spot": number} if spot.setup else None)


# An instructor's own lessons


def test_the_example_in_the_docs_runs(tmp_path, capsys):
    page = (ROOT / "docs" / "lessons.md").read_text(encoding="utf-8")
    path = tmp_path / "example.toml"
    path.write_text("\n".join(re.findall(r"(?s)```toml\n(.*?)```", page)), encoding="utf-8")
    assert print_lesson([str(path)]) == 0
    printed = capsys.readouterr().out
    assert "With K = 15, the training error is" in printed
    assert "[x] rise" in printed
    assert "= 0.8 ± 0.01" in printed
    assert result_of(read_lesson(path).steps[2].map.spots[0].setup.applied(Project())).plots


def test_the_text_quotes_the_start_and_the_outcome_quotes_both():
    words = "[[accuracy]] [[matrix.total.2]]"
    telling = tell(
        bare(
            tab="metrics",
            set={"matrix": [[1, 1], [1, 1]]},
            then={"matrix": [[3, 0], [1, 4]]},
            text=words,
            outcome=words + " [[before.accuracy]]",
        )
    )
    assert [telling.text[0].text, telling.outcome[0].text] == ["0.5 2", "0.875 5 0.5"]


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("accuracy = 0.97", True),
        ("accuracy > 0.97", False),
        ("accuracy >= 32 * error_rate", True),
        ("accuracy >= 33 * error_rate", False),
        ("positive = 'flu|cancer'", True),
        ("positive != 'cancer'", False),
        ("precision < 2", False),
        ("precision != 2", False),
    ],
)
def test_a_claim_holds_or_is_reported(claim, holds):
    telling = tell(bare(tab="metrics", preset="imbalance", claims=[claim]))
    assert telling.failed == ([] if holds else [claim])


def test_a_missing_language_falls_back_to_english_and_then_to_any(monkeypatch):
    monkeypatch.setattr(prose, "language", lambda: "ko")
    step = lesson_from(small(title={"fr": "Un", "en": "One"}, question={"fr": "Deux"})).steps[0]
    assert (str(step.title), str(step.question)) == ("One", "Deux")


def test_a_lesson_may_use_a_table_that_is_open():
    source = table("x,y\n1,2\n2,4\n3,7\n4,8\n")
    text = bare(tab="regression", set={"data": source.id}, text="[[coefficients.estimate.2]]")
    assert tell(text, Project().opened(source)).text[0].text == "2.1"


def spots(*given):
    return small(map={"spot": list(given)})


MISTAKES = {
    "not TOML": ("title = ", "line 1|end of document"),
    "no title": ("[[step]]\ntab = 'knn'", "title: This is missing"),
    "no step": ("title = 'A'", "step: This is missing"),
    "a step is no table": ("title = 'A'\nstep = [1]", "step 1: This must be a table"),
    "unknown key": ("titel = 'A'", "titel: No such key"),
    "unknown key of a step": (small(anwser=1), r"step 1\.anwser: No such key"),
    "a later step": ("title = 'A'\nstep = [{tab = 'knn'}, {}]", r"step 2\.tab: This is missing"),
    "unknown tab": (small(tab="trees"), r"step 1\.tab: This must be one of"),
    "text is a number": (small(text=3), r"step 1\.text: This must be text"),
    "one language": (small(text={"ko": 3}), r"step 1\.text\.ko: This must be text"),
    "a choice": (small(choices=["a", 2]), r"step 1\.choices: This must be text"),
    "many choices": (small(choices=["a"] * 7), r"step 1\.choices: At most 6"),
    "no answer": (small(answer=None), r"step 1\.answer: This is missing"),
    "answer 0": (small(answer=0), r"step 1\.answer: .* from 1 to 2"),
    "answer 3": (small(answer=3), r"step 1\.answer: .* from 1 to 2"),
    "answer true": (small(answer=True), r"step 1\.answer: This must be a whole number"),
    "answer alone": (small(choices=None), r"step 1\.answer: .* without “choices”"),
    "no choice": (small(choices=[]), r"step 1\.answer: .* without “choices”"),
    "one choice": (small(choices=["a"]), r"step 1\.choices: Give two or more"),
    "equal choices": (small(choices=["a", "b", "a"]), r"step 1\.choices: Give two or more"),
    "empty choice": (small(choices=["a", "b", " "]), r"step 1\.choices: Give two or more"),
    "pin alone": (small(then=None), r"step 1\.pin: .* without “then”"),
    "spot without a tab": (spots({"label": "a", "at": [1, 1], "set": {"n": 9}}), "without “tab”"),
    "spot that cannot run": (
        spots({"label": "a", "at": [1, 1], "tab": "knn", "preset": "nope"}),
        "step 1: There is no preset “nope”",
    ),
    "fact in Korean": (small(text={"en": "A", "ko": "[[nope]]"}), "step 1: .*“nope”"),
    "pin": (small(pin="yes"), r"step 1\.pin: This must be true or false"),
    "set": (small(set="n=3"), r"step 1\.set: This must be a table"),
    "claim": (small(claims=["a + b"]), r"step 1\.claims: “a \+ b” is not a comparison"),
    "many spots": (spots(*[{"label": "a", "at": [1, 1]}] * 41), r"map\.spot: At most 40"),
    "off the map": (spots({"label": "a", "at": [1, 101]}), r"step 1\.map\.spot 1\.at: Give two"),
    "no name": (spots({"at": [1, 1]}), r"spot 1\.label: This is missing"),
    "unknown model": (spots({"model": "net", "at": [1, 1]}), r"spot 1\.model: This must be one"),
    "unknown preset": (small(preset="nope"), "step 1: There is no preset “nope”"),
    "unknown setting": (small(set={"degre": 2}), "step 1: .*degre"),
    "out of range": (small(then={"model.degree": 99}), r"step 1: model\.degree: .*25"),
    "unknown fact": (small(text="[[nope]]"), "step 1: .*“nope”"),
    "no such row": (small(text="[[at_x0.variance.9]]"), r"step 1: .*at_x0\.variance\.9"),
    "before too soon": (small(text="[[before.variance]]"), r"step 1: .*before\.variance"),
    "formula": (small(text="$$ x^ $$"), "step 1: .*not a LaTeX formula"),
    "long formula": (small(text=f"$$ {'x' * 601} $$"), "step 1: .*600 characters"),
    "deep formula": (small(text=f"$$ {'{' * 50} x {'}' * 50} $$"), "not a LaTeX formula"),
    "tall formula": (small(text=r"$$ \left( \rule{1em}{9999999em} \right) $$"), "not a LaTeX"),
    "unfit data": (bare(tab="regression", set={"data": "moons"}), "step 1: "),
    "false claim": (small(claims=["variance < 0"]), "step 1: variance < 0"),
    "large file": (small() + "\n#" + "x" * 2**20, r"mine\.toml.*1 MiB"),
    "deep nesting": ("title = " + "[" * 5000 + "]" * 5000, "not valid TOML"),
}


@each(MISTAKES)
def test_a_mistake_is_refused_with_its_place(it, tmp_path):
    text, message = it
    (path := tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        print_lesson([str(path)])


def test_a_file_must_exist_and_be_utf_8(tmp_path):
    path = tmp_path / "mine.toml"
    with pytest.raises(InputError, match=r"mine\.toml"):
        read_lesson(path)
    path.write_text(small(), encoding="cp949")
    with pytest.raises(InputError, match="UTF-8"):
        read_lesson(path)
    path.write_text(small(), encoding="utf-8-sig")
    assert str(read_lesson(path).title) == "A line"


@pytest.mark.parametrize("key", ["set", "then"])
def test_a_lesson_cannot_name_a_file_or_the_download(key, tmp_path, monkeypatch):
    monkeypatch.setattr("pooch.retrieve", lambda *_a, **_k: pytest.fail("It began a download."))
    (path := tmp_path / "private.csv").write_text("x,y\n1,a\n2,b\n3,a\n4,b\n")
    for changes, place in [
        ({"data": str(path)}, "data"),
        ({"data": "iris", "data.test": str(path)}, "data.test"),
        ({"data": "book"}, "data"),
    ]:
        with pytest.raises(InputError) as refusal:
            tell(bare(tab="knn", **{key: changes}))
        assert refusal.value.field == place


def runs_or_is_refused(text):
    """Any exception but an InputError fails the test."""
    with suppress(InputError):
        for step in lesson_from(text).steps:
            assert len(run_to_end(step.filled_text(Project())).choices) == len(step.choices)
            if step.map:
                assert map_plot(step.map).key == "map"
                for spot in (spot for spot in step.map.spots if spot.setup):
                    assert result_of(spot.setup.applied(Project())).values


def places(value, path=()):
    inner = enumerate(value) if isinstance(value, list) else ()
    for key, item in value.items() if isinstance(value, dict) else inner:
        yield (*path, key)
        yield from places(item, (*path, key))


ODD_VALUES = st.recursive(
    st.booleans()
    | st.integers(-3, 30)
    | st.sampled_from([2**63, -(10**30), 10**400, 1e308, 5e-324, float("inf"), float("nan")])
    | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=5,
)
MARKUP = r"""$$ $$ $$ ** [[ ]] [[variance]] [[model]] [[set.function]] [[at_x0.sum.1]] { } ^ _ & \\
    \frac \sqrt[ \left( \right) \begin{matrix} \end{matrix} \text{ \hat \color{ \hspace{1e999em}
    \def \sum x 1 한 < " % #"""


def test_the_lesson_that_is_mutated_is_sound():
    assert tomllib.loads(small()) == SMALL
    assert tell(small()).failed == []


@given(st.text())
def test_any_text_is_a_lesson_or_is_refused(text):
    runs_or_is_refused(text)
    runs_or_is_refused(f"{small()}\n{text}")


@settings(max_examples=300)
@given(st.sampled_from(list(places(SMALL))), ODD_VALUES)
def test_any_value_in_any_place_runs_or_is_refused(path, value):
    holder = lesson = copy.deepcopy(SMALL)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    runs_or_is_refused(written(lesson))


@settings(max_examples=150)
@given(st.lists(st.sampled_from(MARKUP.split()), max_size=8).map(" ".join))
def test_any_markup_is_set_or_refused(markup):
    runs_or_is_refused(small(text=markup, outcome=f"$$ {markup} $$"))


@pytest.mark.parametrize("depth", [50, 290, 2000])
def test_deeply_nested_settings_run_or_are_refused(depth):
    runs_or_is_refused(small(set={"n": "HERE"}).replace('"HERE"', "[" * depth + "]" * depth))
    runs_or_is_refused(small(set={"HERE": 1}).replace('"HERE"', ".".join(["model"] * depth)))
