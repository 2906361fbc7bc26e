import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge as PeerRidge

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.rows import Predictor, Rows, encode
from learnscope.engine.models.discriminant import Lda, Qda
from learnscope.engine.models.linear.models import Poisson, Ridge
from learnscope.engine.models.svm import Svm
from tests.support import run, table


def posteriors(model, rows):
    return model.fit(rows).predict(rows.x, [model.complexity]).probabilities[:, 0]


def refuse_to_converge(*arguments, **options):
    raise np.linalg.LinAlgError("SVD did not converge")


@given(st.integers(0, 10**6), st.integers(2, 4), st.integers(1, 4), st.booleans())
def test_posteriors_are_bayes_theorem_on_normal_densities(seed, classes, columns, pooled):
    random = np.random.default_rng(seed)
    y = np.repeat(np.arange(classes), random.integers(8, 20, classes))
    x = (random.normal(size=(len(y), columns)) + y[:, None]) * random.uniform(0.1, 30, columns)
    parts = [x[y == k] for k in range(classes)]
    covariances = [np.cov(part.T) for part in parts]
    if pooled:
        covariances = [np.average(covariances, axis=0, weights=np.bincount(y) - 1)] * classes
    logs = [
        np.log(len(part)) + multivariate_normal(part.mean(axis=0), covariance).logpdf(x)
        for part, covariance in zip(parts, covariances, strict=True)
    ]
    got = posteriors(Lda() if pooled else Qda(), Rows(x, y, tuple("abcd"[:classes])))
    assert got == pytest.approx(softmax(logs, axis=0), abs=1e-9)


@pytest.mark.parametrize("count", [60, 400])
def test_lda_fits_a_factor_of_many_levels_without_an_svd(count, monkeypatch):
    """Some levels do not occur, and with 60 rows there are more columns than rows."""
    random = np.random.default_rng(3)
    y = np.arange(count) % 2
    predictors = Predictor("x"), Predictor("g", tuple(map(str, range(150))))
    raw = np.column_stack([random.normal(y), random.integers(0, 150, count)])
    rows = Rows(encode(predictors, raw), y, ("a", "b"), predictors)
    # Equal priors leave the winner the same whatever the covariance is divided by.
    coded = np.delete(rows.x, 1, axis=1)
    expected = LinearDiscriminantAnalysis().fit(coded, y).predict(coded)
    monkeypatch.setattr("numpy.linalg.svd", refuse_to_converge)
    monkeypatch.setattr("scipy.linalg.svd", refuse_to_converge)
    assert posteriors(Lda(), rows).argmax(axis=0).tolist() == expected.tolist()


@pytest.mark.parametrize(("model", "extra"), [(Lda(), [0, 1]), (Qda(), [0])])
def test_a_redundant_column_changes_nothing(model, extra):
    random, y = np.random.default_rng(0), np.arange(30) % 3
    x = random.normal(y[:, None], size=(30, 2))
    wider = np.column_stack([x, 7 + x[:, :1] * extra])
    plain, widened = (posteriors(model, Rows(each, y, tuple("abc"))) for each in (x, wider))
    assert widened == pytest.approx(plain)


def test_lda_names_what_it_leaves_out():
    data = table("x,code,y\n1,0.1,a\n2,0.1,a\n4,0.1,a\n3,0.7,b\n5,0.7,b\n6,0.7,b\n")
    notes = run("regression", None, data, model="lda")["notes"]
    assert notes == ["Left out by LDA, being constant within every class: code."]


@pytest.mark.parametrize(
    ("model", "text", "reason"),
    [
        ("lda", "x,y\n1,a\n2,b\n", "a class with more than one training row"),
        ("lda", "x,y\n1,a\n1,a\n2,b\n2,b\n", "a predictor that varies within a class"),
        ("qda", "x,y\n1,a\n3,a\n2,b\n", "2 training rows of each class, and “b” has 1"),
        ("qda", "u,v,y\n1,1,a\n2,5,a\n3,2,a\n1,2,b\n2,4,b\n3,6,b\n", "“v”: .* class “b”"),
    ],
)
def test_a_refusal_names_its_true_cause(model, text, reason):
    with pytest.raises(InputError, match=reason):
        run("regression", None, table(text), model=model)


def test_ridge_outlives_an_svd_that_does_not_converge(monkeypatch):
    x = np.random.default_rng(0).normal(size=(20, 3))
    y, z = x @ [1, 2, 3], (x - x.mean(axis=0)) / x.std(axis=0)
    expected = PeerRidge(2).fit(z, y).predict(z)
    monkeypatch.setattr("numpy.linalg.svd", refuse_to_converge)
    assert Ridge().fit(Rows(x, y)).predict(x, [2]).values[0] == pytest.approx(expected)


def test_a_librarys_failure_is_passed_on_in_its_own_words(monkeypatch):
    monkeypatch.setattr("sklearn.svm.SVC.fit", refuse_to_converge)
    with pytest.raises(InputError, match="scikit-learn says: SVD did not converge"):
        posteriors(Svm(), Rows(np.arange(4.0)[:, None], np.arange(4) % 2, ("a", "b")))


def test_poisson_blames_the_response_only_for_its_own_faults():
    x, y = np.arange(3.0)[:, None], np.arange(3.0)
    for rows, is_to_blame in [(Rows(x, y / 2), True), (Rows(x * 1e300, y), False)]:
        with pytest.raises(InputError) as refusal:
            Poisson().fit(rows)
        assert (refusal.value.field == "target") == is_to_blame
