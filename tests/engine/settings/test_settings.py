import pytest

from learnscope.engine.core.errors import InputError
from learnscope.engine.settings.fields import ListOf, Number, Texts
from tests.support import project


@pytest.mark.parametrize(
    ("text", "value"),
    [("0,5", 0.5), ("0,125", 0.125), ("10,000", 10_000), (" −2.5 ", -2.5), ("1e3", 1000)],
)
def test_numbers_are_read_as_people_type_them(text, value):
    assert Number("", -1e6, 1e6).parse(text) == value


@pytest.mark.parametrize("raw", ["nan", "inf", "", "2.5", "11", "ten", None, 10**400])
def test_a_number_that_does_not_fit_is_refused_with_the_range(raw):
    with pytest.raises(InputError, match="whole number from 1 to 10"):
        Number("", 1, 10, whole=True).parse(raw)


def test_lists_take_commas_or_spaces_and_rows_take_semicolons():
    numbers = ListOf("", Number("", 0, 9), most=3)
    assert numbers.parse("1, 2 3") == (1, 2, 3)
    assert ListOf("", numbers, most=2).parse("1,2; 3") == ((1, 2), (3,))


def test_changes_apply_whatever_their_order():
    first = project("bias-variance", model__k=7, complexities="2,3", model="knn")
    second = project("bias-variance", model="knn", complexities="2,3", model__k=7)
    assert first == second
    assert (first.study.model.k, first.study.complexities) == (7, (2, 3))


def test_a_new_model_brings_its_own_complexities():
    assert project("bias-variance", model="knn", n=60).study.complexities == (1, 10, 50, 60)


def test_x0_follows_a_range_that_leaves_it_behind():
    assert project("bias-variance", x_min=-5, x_max=0).study.x0 == -1


def test_k_follows_data_that_shrinks_unless_it_was_set():
    assert project("knn", data__size=3).study.model.k == 6
    assert project("knn", data__size=3, model__k=9).study.model.k == 9


@pytest.mark.parametrize(
    ("changes", "field", "hint"),
    [
        ({"nosie": 1}, "nosie", "noise"),
        ({"degree": 1}, "degree", "model.degree"),
        ({"model__degree": 99}, "model.degree", "0 to 25"),
        ({"model": "magic"}, "model", "polynomial"),
        ({"data": "moons"}, "data", "its own data"),
    ],
)
def test_a_refusal_names_its_field_and_a_way_out(changes, field, hint):
    with pytest.raises(InputError, match=hint) as refusal:
        project("bias-variance", **changes)
    assert refusal.value.field == field


def test_each_source_keeps_its_points_while_another_is_in_use():
    drawn = project("knn", data="blank", data__added="1,2,0")
    assert drawn.changed({"data": "moons"}).changed({"data": "blank"}).data == drawn.data


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("g=(10,100]", ("g=(10,100]",)),
        ("g=[-Inf,1e+03), h=(0.5, 2], k=a", ("g=[-Inf,1e+03)", "h=(0.5, 2]", "k=a")),
        ('"g=(10,100]",a\\b', ("g=(10,100]", "a\\b")),
        ('"(1",2],:(,b)', ("(1", "2]", ":(", "b)")),
    ],
)
def test_the_comma_of_an_interval_needs_no_quotes(text, parts):
    kind = Texts("")
    assert kind.parse(text) == parts == kind.parse(kind.text(parts))
