"""Which class is positive, and what a measure means where there are more than two."""

import numpy as np
import pytest

from engine.data import roles
from engine.data.table import Variable


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"Down": 602, "Up": 648}, "Up"),
        ({"a": 40, "b": 60}, "b"),
        ({"a": 39, "b": 61}, "a"),
        ({"a": 61, "b": 39}, "b"),
        ({"TRUE": 90, "unknown": 10}, "TRUE"),
        ({"a": 30, "b": 20, "c": 50}, "b"),
        ({"a": 45, "b": 55, "absent": 0}, "b"),
    ],
)
def test_the_default_positive_class(counts, expected):
    classes = tuple(counts)
    values = np.append(np.repeat(np.arange(len(counts)), [*counts.values()]), np.nan)
    assert classes[roles.positive_class(classes, Variable("y", values, classes))] == expected
