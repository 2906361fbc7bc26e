import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

from learnscope.engine.data.design.matrix import DesignMatrix
from learnscope.engine.data.design.terms import TermKind, basis_term, interaction
from learnscope.engine.data.rows import Predictor, Rows, encode

PREDICTORS = (Predictor("u"), Predictor("g", ("a", "b", "c")), Predictor("v"))


def random_rows(seed):
    random = np.random.default_rng(seed)
    raw = np.c_[random.uniform(1, 9, 12), np.arange(12) % 3, random.normal(size=12)]
    frame = pd.DataFrame({"u": raw[:, 0], "g": list("abc") * 4, "v": raw[:, 2]})
    return Rows(encode(PREDICTORS, raw), raw[:, 0], predictors=PREDICTORS), frame


@settings(derandomize=True, deadline=None, max_examples=5)
@given(st.integers(0, 10**6))
def test_interactions_and_transforms_equal_a_formulas_columns(seed):
    rows, frame = random_rows(seed)
    _u, g, v = DesignMatrix.additive(rows).terms
    log = basis_term("log(u)", PREDICTORS[0], rows.x[:, 0], lambda x: np.log(x)[:, None])
    design = DesignMatrix(PREDICTORS, [g, log, interaction([log, g]), v])
    peer = smf.ols("u ~ g + np.log(u) + np.log(u):g + v", frame)
    assert design.columns(rows.x) == pytest.approx(peer.exog[:, 1:])
    assert design.names[design.slices[2]] == ["log(u) × g: b", "log(u) × g: c"]


def test_plain_terms_keep_their_order():
    rows, frame = random_rows(1)
    u, _g, v = DesignMatrix.additive(rows).terms
    assert DesignMatrix(PREDICTORS, [v, u]).columns(rows.x) == pytest.approx(frame[["v", "u"]])


@pytest.mark.parametrize(
    ("degree", "kinds"),
    [
        (0, [TermKind.FACTOR]),
        (1, [TermKind.LINEAR, TermKind.FACTOR, TermKind.LINEAR]),
        (3, [TermKind.POLYNOMIAL, TermKind.FACTOR, TermKind.POLYNOMIAL]),
    ],
)
def test_only_powers_above_the_first_are_a_polynomial(degree, kinds):
    rows, _frame = random_rows(1)
    design = DesignMatrix.polynomial(rows, degree)
    assert [term.kind for term in design.terms] == kinds
    assert design.columns(rows.x).shape == (12, 2 + 2 * degree) == (12, len(design.names) - 1)
