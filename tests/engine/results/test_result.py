import numpy as np
import pytest

from learnscope.engine.results.marks import hinges
from learnscope.engine.results.result import padded


@pytest.mark.parametrize(
    ("values", "expected"),
    [([0, np.nan, 10, np.inf], (-1, 11)), ([np.nan], (-0.5, 0.5)), ([], (-0.5, 0.5))],
)
def test_a_range_ignores_values_that_cannot_be_drawn(values, expected):
    assert padded(values, 0.1) == expected


@pytest.mark.parametrize("count", [1, 2, 5, 8, 101])
def test_a_boxs_quartiles_are_numpys(count):
    rows = np.random.default_rng(count).normal(size=(3, count))
    np.testing.assert_allclose(hinges(rows)[:, 1:4].T, np.quantile(rows, [0.25, 0.5, 0.75], axis=1))
