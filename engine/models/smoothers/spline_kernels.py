"""The cubic smoothing spline by two information filters, in time proportional to the knots.

The spline is the posterior mean of a curve whose second derivative is white noise of intensity
q = 1/λ (Wahba, 1978). A filter from each end gathers what the points behind it say about the value
and the slope at a knot, as a precision matrix [[a, −b], [−b, c]] and a vector (u, −v).
With its determinant carried along, the matrix needs no subtraction. So knots may nearly coincide,
where the usual band matrices lose all their digits.

`knots` (sets, knots) run from 0 to 1, and `weights` may be 0. The innermost loops run over several
values of q, in vector instructions.
"""

import math

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.runtime.jit import kernel

_A, _B, _C, _DET, _SHRINK = range(5)
_MOST_ITERATIONS, _LONGEST_STEP = 60, 10.0
# The secant's step from an error this small leaves about 1e-10.
_LAST_ERROR = 1e-6


@kernel
def _filter_precision(knots: Floats, weights: Floats, q: Floats, way: int, state: Floats) -> None:
    """Fill `state` (knots, 5, q) from the points before each knot, going up (1) or down (−1)."""
    knot = 0 if way > 0 else len(knots) - 1
    state[knot] = 0.0
    for _ in range(len(knots) - 1):
        h, weight = abs(knots[knot + way] - knots[knot]), weights[knot]
        old, new, half, third = state[knot], state[knot + way], h * h / 2, h * h * h / 3
        for k in range(len(q)):
            a, b, c = old[_A, k] + weight, old[_B, k], old[_C, k]
            det = old[_DET, k] + weight * c
            noise = det * q[k]
            shrink = 1 / (1 + q[k] * (a * third + 2 * b * half + c * h + noise * half * half / 3))
            new[_A, k] = shrink * (a + noise * h)
            new[_B, k] = shrink * (b + a * h + noise * half)
            new[_C, k] = shrink * (c + 2 * (b * h + a * half) + noise * third)
            new[_DET, k] = shrink * det
            new[_SHRINK, k] = shrink
        knot += way


@kernel
def _filter_response(
    knots: Floats, weights: Floats, totals: Floats, q: Floats, way: int, state: Floats, uv: Floats
) -> None:
    """Fill `uv` (knots, 2, q) likewise, given the precisions in `state`."""
    knot = 0 if way > 0 else len(knots) - 1
    uv[knot] = 0.0
    for _ in range(len(knots) - 1):
        h, weight, total = abs(knots[knot + way] - knots[knot]), weights[knot], totals[knot]
        own, shrink = state[knot], state[knot + way, _SHRINK]
        old, new, half, third = uv[knot], uv[knot + way], h * h / 2, h * h * h / 3
        for k in range(len(q)):
            u, v = old[0, k] + total, old[1, k]
            slope = own[_B, k] * u - (own[_A, k] + weight) * v
            value = own[_C, k] * u - own[_B, k] * v + h * slope
            new[0, k] = shrink[k] * (u + q[k] * (h * value - half * slope))
            new[1, k] = shrink[k] * (v + h * u + q[k] * (half * value - third * slope))
        knot += way


@kernel
def _joint_determinant(up: Floats, down: Floats, k: int) -> float:
    """Of the sum of the two filters' precisions at one knot."""
    crossed = up[_A, k] * down[_C, k] + down[_A, k] * up[_C, k] + 2 * up[_B, k] * down[_B, k]
    return up[_DET, k] + down[_DET, k] + crossed


@kernel
def _log_odds(knots: Floats, weights: Floats, q: Floats, up: Floats, down: Floats) -> Floats:
    """log((df − 2) / (knots − df)), whose slope in log q lies between 0 and 1."""
    _filter_precision(knots, weights, q, 1, up)
    _filter_precision(knots, weights, q, -1, down)
    df, rest = np.zeros(len(q)), np.zeros(len(q))
    for knot in range(len(knots)):
        below, above, weight = up[knot], down[knot], weights[knot]
        if weight > 0:
            for k in range(len(q)):
                own = weight * (below[_C, k] + above[_C, k])
                others = _joint_determinant(below, above, k)
                share = 1 / (own + others)
                df[k] += own * share
                rest[k] += others * share
    for k in range(len(q)):
        df[k] = math.log(max(df[k] - 2, 1e-300) / rest[k])
    return df


@kernel
def _search(knots: Floats, weights: Floats, odds: Floats, log_q: Floats) -> None:
    """Move each `log_q` to where `_log_odds` is `odds`, by secants kept within a bracket."""
    count = len(odds)
    up, down = np.empty((len(knots), 5, count)), np.empty((len(knots), 5, count))
    q, last_log_q, last_error = np.empty(count), np.empty(count), np.empty(count)
    low, high, unsettled = np.full(count, -np.inf), np.full(count, np.inf), count
    for iteration in range(_MOST_ITERATIONS):
        for k in range(count):
            q[k] = math.exp(log_q[k])
        reached = _log_odds(knots, weights, q, up, down)
        for k in range(count):
            if low[k] == high[k]:
                continue
            at, error = log_q[k], reached[k] - odds[k]
            slope = (error - last_error[k]) / (at - last_log_q[k]) if iteration else 0.4
            last_log_q[k], last_error[k] = at, error
            low[k], high[k] = (low[k], at) if error > 0 else (at, high[k])
            log_q[k] -= max(-_LONGEST_STEP, min(error / max(slope, 1e-9), _LONGEST_STEP))
            if not low[k] <= log_q[k] <= high[k]:
                log_q[k] = (low[k] + high[k]) / 2
            if abs(error) < _LAST_ERROR or high[k] - low[k] < 1e-12:
                low[k], unsettled = high[k], unsettled - 1
        if not unsettled:
            return


@kernel
def search_intensities(knots: Floats, weights: Floats, odds: Floats, log_q: Floats) -> None:
    """Improve the guesses `log_q` (sets, steps) until each set's spline has these `odds`."""
    for each in range(len(knots)):
        _search(knots[each], weights[each], odds[each], log_q[each])


@kernel
def posterior(knots: Floats, weights: Floats, totals: Floats, q: Floats) -> tuple[Floats, Floats]:
    """The splines for `q` (sets, steps) and the sums of y at each knot (responses, sets, knots).

    Returns their values and slopes (responses, sets, steps, 2 × knots), and the variance of each
    value over σ² (sets, steps, knots), which is the leverage of one row at that knot.
    """
    (responses, sets, size), count = totals.shape, q.shape[1]
    coefficients = np.empty((responses, sets, count, 2 * size))
    variances = np.empty((sets, count, size))
    up, down = np.empty((size, 5, count)), np.empty((size, 5, count))
    up_uv, down_uv = np.empty((size, 2, count)), np.empty((size, 2, count))
    for each in range(sets):
        own = knots[each], weights[each]
        _filter_precision(*own, q[each], 1, up)
        _filter_precision(*own, q[each], -1, down)
        for response in range(responses):
            sums, found = totals[response, each], coefficients[response, each]
            _filter_response(*own, sums, q[each], 1, up, up_uv)
            _filter_response(*own, sums, q[each], -1, down, down_uv)
            for knot in range(size):
                below, above, weight = up[knot], down[knot], weights[each, knot]
                for k in range(count):
                    a = below[_A, k] + above[_A, k] + weight
                    b, c = below[_B, k] - above[_B, k], below[_C, k] + above[_C, k]
                    u = up_uv[knot, 0, k] + down_uv[knot, 0, k] + sums[knot]
                    v = up_uv[knot, 1, k] - down_uv[knot, 1, k]
                    scale = 1 / (_joint_determinant(below, above, k) + weight * c)
                    found[k, 2 * knot] = scale * (c * u - b * v)
                    found[k, 2 * knot + 1] = scale * (b * u - a * v)
                    variances[each, k, knot] = scale * c
    return coefficients, variances
