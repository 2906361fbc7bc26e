import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal, norm
from sklearn.neighbors import KNeighborsClassifier

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.simulated.book import read_book
from learnscope.engine.data.simulated.population import Grid
from learnscope.engine.data.simulated.simulations import Blobs, Mixture
from learnscope.engine.results.result import Press
from learnscope.engine.studies.common import boundaries
from learnscope.engine.studies.knn.stability import decompose
from tests.support import column, mark, project, result_of, run


@pytest.fixture(scope="module")
def book(book_file):
    return read_book(book_file)


def test_the_books_figure(book):
    got = run("knn", "book", book)
    assert got["values"]["train_error"] == 0.145
    assert got["values"]["test_error"] == pytest.approx(0.22450349926)
    assert got["values"]["bayes_error"] == pytest.approx(0.210119203301)
    assert not got["notes"]


def test_the_lectures_figures(book):
    got = run("knn", "lecture", book)
    values = got["values"]
    assert (values["best_k"], values["test_error"], values["train_error"]) == (5, 0.152, 0.13)
    assert values["bayes_error"] == pytest.approx(0.12357, abs=5e-6)
    assert values["simulated_bayes_error"] == pytest.approx(0.1232293954)
    assert column(got["tables"]["compared"], "k") == [1, 10, 50, 100]
    assert "corners" in got["notes"][0]


def test_the_books_true_bayes_error(book):
    assert run("knn", None, book)["values"]["bayes_error"] == pytest.approx(0.2076, abs=5e-5)


@pytest.mark.parametrize("name", ["book", "lecture"])
def test_without_the_books_sample_its_presets_say_so_and_offer_it(name):
    note = result_of(project("knn", name)).notes[-1]
    assert "will differ" in note.text
    assert list(note.actions.values()) == ["download", "open"]


def test_the_bayes_error_of_xor_equals_its_closed_form():
    crosses_one_axis = norm.cdf(-1 / 0.65)
    expected = 2 * crosses_one_axis * (1 - crosses_one_axis)
    assert run("knn", data="xor")["values"]["bayes_error"] == pytest.approx(expected, abs=2e-4)


def test_the_true_probability_equals_scipys():
    centres = Mixture().population(1).centres
    densities = [sum(multivariate_normal(c, 0.2).pdf([0.3, 1]) for c in each) for each in centres]
    vote = run("knn", query="0.3,1")["tables"]["vote"]
    assert column(vote, "true_probability") == pytest.approx(densities / np.sum(densities))


@pytest.mark.usefixtures("fine_maps")
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
def test_errors_regions_and_neighbours_equal_scikit_learns(metric):
    changes = {"model__metric": metric, "model__weights": "distance", "query": "0,0.5"}
    result = result_of(project("knn", data="blobs", data__size=30, **changes))
    sample = Blobs(size=30).sample(1)
    peer = KNeighborsClassifier(15, metric=metric, weights="distance").fit(sample.x, sample.labels)
    got, regions = result.json(), mark(result.plots[0], "regions")
    x, labels = sample.population.draw(40_000, np.random.default_rng(0))
    assert got["values"]["test_error"] == pytest.approx(1 - peer.score(x, labels), abs=3e-3)
    assert column(got["tables"]["vote"], "share") == pytest.approx(
        peer.predict_proba([[0, 0.5]])[0]
    )
    distances = peer.kneighbors([[0, 0.5]])[0][0]
    assert column(got["tables"]["neighbours"], "distance") == pytest.approx(distances)
    row = np.column_stack([regions.x, np.full(len(regions.x), regions.y[140])])
    np.testing.assert_array_equal(regions.winner[140], peer.predict(row))


def test_the_weights_preset_overturns_the_majority():
    got = run("knn", "weights")
    counts, weights = (column(got["tables"]["vote"], key) for key in ("count", "weight"))
    assert sum(counts) == 5
    assert np.argmax(counts) != np.argmax(weights) == int(got["values"]["prediction"])


def test_irrelevant_attributes_raise_the_error_but_not_the_bayes_error():
    clean, noisy = (run("knn", data__size=40, irrelevant=count)["values"] for count in (0, 20))
    assert noisy["test_error"] > clean["test_error"] + 0.05
    assert noisy["bayes_error"] == clean["bayes_error"]


def test_fitting_stores_rows_and_predicting_computes_distances():
    work = run("knn")["tables"]["work"]
    assert [(row["rows_stored"], row["distances"]) for row in work[:2]] == [(200, 0), (0, 200)]


def test_one_neighbour_has_no_shades():
    plot = result_of(project("knn", model__k=1, shading="share")).plots[0]
    assert (mark(plot, "regions").share == 1).all()


def test_k_beyond_the_first_window_of_cached_votes():
    got = run("knn", data__size=130, model__k=259)
    sample = Mixture(size=130).sample(1)
    accuracy = KNeighborsClassifier(259).fit(sample.x, sample.labels).score(sample.x, sample.labels)
    assert got["values"]["train_error"] == pytest.approx(1 - accuracy)


def test_k_above_the_rows_is_refused_with_the_largest_allowed():
    with pytest.raises(InputError, match="largest K allowed is 200"):
        run("knn", model__k=201)


def test_zero_one_parts_by_hand():
    # Five training sets at two equally likely points, whose Bayes class is 0.
    counts = np.array([[[4, 1]], [[1, 3]], [[0, 1]]])
    parts = decompose(counts, np.array([0, 0]), np.array([0.5, 0.5]))
    assert np.concatenate(parts) == pytest.approx([0.5, 0.3, 0.1, 0.1, 0.5])


@given(st.lists(st.lists(st.integers(0, 2), min_size=6, max_size=6), min_size=1, max_size=7))
def test_disagreement_is_bias_plus_added_minus_removed(predictions):
    counts = (np.array(predictions) == np.arange(3)[:, None, None]).sum(axis=1, keepdims=True)
    bias, _, added, removed, disagreement = decompose(counts, np.arange(6) % 3, np.full(6, 1 / 6))
    assert disagreement == pytest.approx(bias + added - removed)


def test_small_k_varies_and_large_k_is_biased():
    small, large = (
        column(run("knn", "stability", sets=9, model__k=k)["tables"]["zero_one"], "rate")
        for k in (1, 121)
    )
    assert small[0] < large[0]
    assert small[1] > large[1]


def test_each_border_between_three_classes_is_traced_once():
    grid = Grid(0, 3, 0, 1, 301, 11)
    x, _ = boundaries.between_labels(grid, np.tile((grid.x * 0.999).astype(np.uint8), (11, 1)))
    assert sorted(x[~np.isnan(x)]) == pytest.approx([1.005] * 11 + [2.005] * 11)


def pressed(start, *path):
    """The project after a drag along these points of the canvas."""
    presses = [Press(x, y, 0.01, 0.01) for x, y in path]
    drag = result_of(start).plots[0].grab(presses[0])
    return start.changed([drag(press) for press in presses][-1])


def test_points_are_added_moved_and_erased():
    start = project("knn", data__size=5, tool="add-1")
    first, second = start.data.sample(1).x[:2]
    added = pressed(start, (9, 9), (1, 2))
    moved = pressed(added.changed({"tool": "move"}), first, (3, 3))
    erased = pressed(moved.changed({"tool": "erase"}), (1, 2), (50, 50), second)
    sample = erased.data.sample(1)
    np.testing.assert_array_equal(sample.x, [*start.data.sample(1).x[2:], (3, 3)])
    assert sample.labels[-1] == 0


def test_a_blank_canvas_grows_from_one_point_and_has_no_test_error():
    blank = project("knn", data="blank")
    assert result_of(blank).json()["values"]["rows"] == 0
    values = result_of(pressed(blank, (2, 2))).json()["values"]
    assert (values["k"], values["train_error"], values["test_error"]) == (1, 0, None)


def test_every_drawn_point_can_be_erased():
    start = project("knn", data__size=1, tool="erase")
    assert result_of(pressed(start, *start.data.sample(1).x)).json()["values"]["rows"] == 0
