"""The compiled loops of local regression. Every `x` here is sorted, and not constant."""

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.runtime.jit import kernel

_MARGIN = 0.005
# Nearer the rim than this share of the radius, a point weighs too little to fix a coefficient.
_RIM = 0.999


@kernel
def find_vertices(x: Floats, most: int) -> Floats:
    """Where R's `loess` fits: at the ends, and at medians until a cell has at most `most` rows."""
    margin = _MARGIN * (x[-1] - x[0])
    vertices, cells = [x[0] - margin], [(0, len(x) - 1, x[0] - margin, x[-1] + margin)]
    while cells:
        first, last, low, high = cells.pop()
        # The cut moves to the nearest end of a run of ties, if the cell has one.
        middle, offset = (first + last) // 2, 0
        while first <= middle + offset < last and x[middle + offset] == x[middle + offset + 1]:
            offset = -offset if offset > 0 else 1 - offset
        cut = middle + offset if first <= middle + offset < last else middle
        if last - first >= max(most, 1) and low < x[cut] < high:
            cells.append((cut + 1, last, x[cut], high))
            cells.append((first, cut, low, x[cut]))
        else:
            vertices.append(high)
    return np.array(vertices)


@kernel
def _window(x: Floats, at: float, neighbours: int, degree: int) -> tuple[int, int, float, bool]:
    """The first row of a local fit, the row after its last, its radius, and if it was widened.

    The radius reaches the farthest of the neighbours, which gets no weight. It grows until the
    distinct values within it determine a polynomial.
    """
    start = stop = int(np.searchsorted(x, at))
    radius, needed, seen = 0.0, np.inf, 0
    while stop - start < len(x):
        goes_down = stop == len(x) or (start > 0 and at - x[start - 1] <= x[stop] - at)
        row = start - 1 if goes_down else stop
        radius = abs(x[row] - at)
        if stop - start + 1 >= neighbours and _RIM * radius > needed:
            return start, stop, radius, stop - start + 1 > neighbours
        if seen <= degree and (start == stop or x[row] != x[start if goes_down else stop - 1]):
            seen += 1
            needed = radius if seen > degree else needed
        start, stop = (start - 1, stop) if goes_down else (start, stop + 1)
    return start, stop, 2 * radius, True


@kernel
def _local_weights(x: Floats, at: float, radius: float, degree: int, weights: Floats) -> None:
    """Fill `weights` (2, rows): what each y adds to the local polynomial's value and slope at `at`.

    Polynomials that are orthogonal under the tricube weights need no system of equations.
    """
    t, tricube = np.empty(len(x)), np.empty(len(x))
    before, now = np.zeros(len(x)), np.ones(len(x))
    for row in range(len(x)):
        t[row] = (x[row] - at) / radius
        tricube[row] = (1 - min(abs(t[row]), 1.0) ** 3) ** 3
        weights[0, row] = weights[1, row] = 0.0
    value, slope, value_before, slope_before, norm_before = 1.0, 0.0, 0.0, 0.0, 1.0
    for _ in range(degree + 1):
        norm, moment = 0.0, 0.0
        for row in range(len(x)):
            square = tricube[row] * now[row] ** 2
            norm, moment = norm + square, moment + square * t[row]
        if norm <= 1e-24 * norm_before:  # x has too few distinct values for this power
            return
        centre, ratio = moment / norm, norm / norm_before
        to_value, to_slope = value / norm, slope / (norm * radius)
        for row in range(len(x)):
            weights[0, row] += tricube[row] * now[row] * to_value
            weights[1, row] += tricube[row] * now[row] * to_slope
            now[row], before[row] = (t[row] - centre) * now[row] - ratio * before[row], now[row]
        slope, slope_before = value - centre * slope - ratio * slope_before, slope
        value, value_before = -centre * value - ratio * value_before, value
        norm_before = norm


@kernel
def local_fits(
    x: Floats, vertices: Floats, neighbours: int, degree: int
) -> tuple[Floats, Ints, Ints, bool]:
    """The matrix from y to the value and slope at each vertex, and if any window was widened.

    The matrix is sparse: its entries, their columns, and where each of its rows starts.
    """
    windows = [_window(x, at, neighbours, degree) for at in vertices]
    starts, is_widened = np.zeros(2 * len(vertices) + 1, np.int64), False
    for row in range(2 * len(vertices)):
        start, stop, _radius, was_widened = windows[row // 2]
        starts[row + 1], is_widened = starts[row] + stop - start, is_widened or was_widened
    entries, columns = np.empty(starts[-1]), np.empty(starts[-1], np.int64)
    for vertex in range(len(vertices)):
        (start, stop, radius, _widened), first = windows[vertex], starts[2 * vertex]
        size = stop - start
        weights = entries[first : first + 2 * size].reshape(2, size)
        _local_weights(x[start:stop], vertices[vertex], radius, degree, weights)
        for k in range(size):
            columns[first + k] = columns[first + size + k] = start + k
    return entries, columns, starts, is_widened


@kernel
def fit_sets(
    x: Floats, responses: Floats, neighbours: int, most: int, degree: int
) -> tuple[Floats, Floats]:
    """For x (sets, rows) and `responses` (responses, sets, rows), the vertices and coefficients.

    A set with fewer vertices than another repeats its last.
    """
    found = [find_vertices(each, most) for each in x]
    size = max([len(each) for each in found])  # noqa: C419, RUF100  (Numba has no generators)
    vertices = np.empty((len(x), size))
    coefficients = np.zeros((len(responses), len(x), 1, 2 * size))
    for each in range(len(x)):
        for k in range(size):
            vertices[each, k] = found[each][min(k, len(found[each]) - 1)]
        entries, columns, starts, _widened = local_fits(x[each], vertices[each], neighbours, degree)
        for response in range(len(responses)):
            y = responses[response, each]
            for row in range(2 * size):
                total = 0.0
                for k in range(starts[row], starts[row + 1]):
                    total += entries[k] * y[columns[k]]
                coefficients[response, each, 0, row] = total
    return vertices, coefficients
