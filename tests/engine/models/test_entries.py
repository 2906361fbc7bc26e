"""The notation for configured models."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnscope.engine.core.errors import InputError
from learnscope.engine.models.ensembles.bagging import Bagging, Forest
from learnscope.engine.models.ensembles.voting import Vote
from learnscope.engine.models.entries import ModelEntry, ModelList
from learnscope.engine.models.neighbours.model import Knn
from learnscope.engine.models.registry import MODELS
from learnscope.engine.models.trees.model import Tree
from learnscope.engine.settings import notation

LIST = ModelList("", MODELS)


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("KNN", ModelEntry(Knn())),
        (" knn ( k = 15 , weights='distance' ) ", ModelEntry(Knn(k=15, weights="distance"))),
        ("bagging(base=knn(k=3), members=20)", ModelEntry(Bagging(base=Knn(k=3), members=20))),
        ("forest(base=tree(min_leaf=5))", ModelEntry(Forest(base=Tree(depth=None, min_leaf=5)))),
        ("forest(base.min_leaf=5)", ModelEntry(Forest(base=Tree(depth=None, min_leaf=5)))),
        ("tree(name=Ann's)", ModelEntry(Tree(), "Ann's")),
        ('tree(name="a, (b")', ModelEntry(Tree(), "a, (b")),
        ("tuned(forest)", ModelEntry(Forest(), tuning="best")),
        ('tuned(knn, grid="k=1,5", rule=simplest)', ModelEntry(Knn(), "", "simplest", "k=1,5")),
        (
            "vote(voters=[knn(k=1), knn(k=9)], weights=[2, 1/3])",
            ModelEntry(Vote(voters=[Knn(k=1), Knn(k=9)], weights=(2, 1 / 3))),
        ),
    ],
)
def test_a_text_gives_its_entry_and_is_written_back(text, entry):
    assert LIST.parse(f"{text},{text}") == (entry, entry)
    assert LIST.parse([entry.text(), entry.text(complete=True)]) == (entry, entry)


@pytest.mark.parametrize("kind", MODELS)
def test_a_plain_model_is_written_as_its_id(kind):
    entry = ModelEntry(MODELS[kind]())
    assert (entry.text(), LIST.entry(entry.text(complete=True))) == (kind, entry)


@settings(max_examples=40)
@given(st.floats(1e-4, 1e4), st.text("ab ,;=()[]\"'`“\\한", min_size=1, max_size=12))
def test_every_digit_and_any_name_come_back(penalty, name):
    entry = ModelEntry(Bagging(base=MODELS["ridge"](penalty=penalty)), " ".join(name.split()))
    assert LIST.parse(LIST.exact_text((entry, entry))) == (entry, entry)


@settings(max_examples=100)
@given(st.lists(st.sampled_from([*"()[],='\" 3", "knn", "k", "tuned", "vote", "voters", "name"])))
def test_any_text_is_read_or_refused_in_words(parts):
    with suppress(InputError):
        entries = LIST.parse("".join(parts))
        assert LIST.parse(LIST.json(entries)) == entries


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tree,knn(k=0)", "In “knn(k=0)”: k: “0” is not a whole number"),
        ("bagging(base=knn(kk=3))", "base.kk: No such setting. Did you mean k?"),
        ("knn(15)", "Write “15” as setting=value"),
        ("knn(k=1, k=2)", "k: This setting is given twice"),
        ("knn(k=1", "has no partner"),
        ("knn(k=1)x", "is not one model"),
        ("knn(k=1+1)", "is not a whole number"),
        ("tuned(knn, rule=least)", "rule: “least” is not one of best, simplest"),
        ("tuned(knn, grid='depth=1,2')", "grid: K nearest neighbours has no setting “depth”"),
        ("vote(voters=tuned(knn))", "cannot be tuned here"),
        ("vote(voters=vote)", "“vote” is not one of"),
        ("knn(name='')", "A name has 1 to 120"),
        ("bagging(base=" * 11 + ")" * 11, "nested 10 deep"),
        ("knn," * 101, "100 models"),
        ("k" * 20_001, "20,000 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_an_error_names_the_entry_and_the_setting(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        LIST.parse(text)


def test_a_value_may_hold_commas_brackets_and_spaces():
    formula = "y ~ poly(x, 2) + `a, (b`"
    assert notation.read_settings(f"linear(formula={formula})")[1] == {"formula": formula}


def test_titles_tell_settings_of_one_kind_apart():
    entries = LIST.parse(
        "knn,knn(k=6),knn(weights=distance),knn(standardize=no),knn(threshold=0.3),tuned(knn),"
        "tuned(knn(metric=manhattan)),tuned(knn,rule=simplest),tuned(knn,grid='k=1,2'),"
        "bagging,bagging(base=tree(depth=3)),bagging(base=knn),bagging(base=knn(k=1)),"
        "vote,vote(voters=[knn,tree]),vote(voters=[knn(k=1),tree])"
    )
    assert len({each.title for each in entries}) == len(entries)
