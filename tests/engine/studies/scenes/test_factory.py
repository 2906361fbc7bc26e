"""What a source declares about itself holds for the rows that its scene has."""

import pytest

from learnscope.engine.data import catalogue
from learnscope.engine.studies.scenes.factory import scene_of, whole_scene


@pytest.mark.parametrize("holdout", [0, 0.25])
@pytest.mark.parametrize("name", catalogue.titles())
def test_a_source_declares_what_its_scene_holds(name, holdout):
    data = catalogue.built_in(name)
    scene = scene_of(data, 3, holdout=holdout)
    rows = scene.training
    assert data.training_size(holdout, 3) == len(rows)
    assert data.has_classes == bool(rows.classes)
    assert data.class_count == len(rows.classes)
    assert data.predictor_levels == {each.name: each.levels for each in rows.predictors}
    assert data.has_test_rows(holdout) == (scene.test_rows() is not None)


def test_erased_and_added_points_count_towards_the_training_size():
    data = catalogue.built_in("moons")
    first = tuple(data.sample(3).x[0])
    edited = data.changed({"erased": [first], "added": [(0, 0, 1), (1, 1, 0)]})
    assert edited.training_size(0, 3) == 201
    assert edited.training_size(0, 4) == 202


def test_a_response_of_two_numbers_is_taken_either_way():
    data = catalogue.built_in("diabetes").changed({"target": "sex"})
    assert data.is_binary_numeric
    assert len(whole_scene(data, 1, as_classes=True).classes) == 2
    assert set(whole_scene(data, 1, as_classes=False).training.y) == {1, 2}
