import numpy as np
import pytest

from learnscope.engine.data.simulated.streams import GENERATORS, RStream, open_stream


def test_uniforms_equal_rs():
    expected = [0.383170491782948, 0.359267685562372]
    assert RStream(2013122044).uniforms(2) == pytest.approx(expected, rel=1e-14)


def test_normals_equal_rs():
    _, normals = RStream(2013122044).rounds(1, 0, 2)
    assert normals[0] == pytest.approx([-0.297164430382039, 0.249712259040306], rel=1e-13)


@pytest.mark.parametrize("generator", GENERATORS)
def test_draws_do_not_depend_on_how_they_are_batched(generator):
    whole = np.hstack(open_stream(generator, 3).rounds(7, 4, 5))
    stream = open_stream(generator, 3)
    parts = [np.hstack(stream.rounds(count, 4, 5)) for count in (1, 4, 2)]
    np.testing.assert_array_equal(np.vstack(parts), whole)
