import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from learnscope.engine.data.expressions.evaluation import Scope
from learnscope.engine.data.expressions.operands import Operand
from learnscope.engine.data.expressions.parsing import columns_in, parse

X = np.array([8, 4, np.nan, 10, 6])


def value_of(text):
    """Learnt from all the rows but the last."""
    tree = parse(text)
    columns = dict.fromkeys(columns_in(tree, ["x"]), Operand(X))
    return Scope(columns, len(X), np.arange(5) < 4).evaluate(tree)


def test_a_factor_has_its_training_values_in_order_and_then_the_others():
    factor = value_of("as.factor(x)")
    assert (factor.levels, factor.unseen) == (("4", "8", "10", "6"), 1)
    assert_array_equal(factor.values, [1, 0, np.nan, 2, 3])


def test_relevel_takes_a_name_or_a_place():
    for ref in ("'10'", "3"):
        factor = value_of(f"relevel(factor(x), ref = {ref})")
        assert factor.levels == ("10", "4", "8", "6")
        assert_array_equal(factor.values, [2, 1, np.nan, 0, 3])


def test_scale_learns_from_the_training_rows():
    assert_allclose(value_of("I(scale(x))").values, (X - 22 / 3) / np.sqrt(28 / 3))
    assert_allclose(value_of("scale(x, center = FALSE)").values, X / np.sqrt(90))
    assert_allclose(value_of("scale(x, 1, 2)").values, (X - 1) / 2)
