import numpy as np
import pytest

from engine.results import padded


@pytest.mark.parametrize(
    ("values", "expected"),
    [([0, np.nan, 10, np.inf], (-1, 11)), ([np.nan], (-0.5, 0.5)), ([], (-0.5, 0.5))],
)
def test_a_range_ignores_values_that_cannot_be_drawn(values, expected):
    assert padded(values, 0.1) == expected
