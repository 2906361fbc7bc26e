"""The compiled loops of support vector regression, by an active-set method.

The dual minimises ½βᵀKβ − yᵀβ + ε‖β‖₁ for Σβ = 0 and |β| ≤ C, and f = Kβ + b. A row is free if it
lies on the edge of the tube, and every other has β = 0 or ±C. On one predictor few rows are free,
so Newton's method on those alone finds the optimum in far fewer steps than libsvm's pairs take.
"""

import math
from typing import Any

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.runtime.jit import subkernel, summing_kernel

_MOST_FREE = 150
_MOST_STEPS_PER_ROW = 100
# Close rows make K singular. This only shortens steps, and does not move the optimum.
_DAMPING = 1e-11


@summing_kernel
def solve(gram: Floats, y: Floats, tube: float, cost: float, beta: Floats) -> float:
    """Improve a feasible `beta` to the optimum, for K = `gram`. Returns b, or NaN on giving up."""
    rows, most = len(y), min(len(y), _MOST_FREE)
    tolerance, bound = 1e-9 + 1e-12 * cost, cost * (1 - 1e-12)
    free, signs, factor = np.empty(most, np.intp), np.empty(most), np.empty((most, most))
    step, shift, residuals = np.empty(most), np.empty(most), y.copy()
    size: Any = np.intp(0)  # not a literal, for which each part would compile again
    for row in range(rows):
        _move(residuals, gram[row], beta[row])
        if 0 < abs(beta[row]) < bound and size < most:
            free[size], signs[size] = row, math.copysign(1, beta[row])
            _extend(factor, gram, free, size)
            size += 1
    for _step in range(_MOST_STEPS_PER_ROW * rows):
        if size > 1:
            for place in range(size):
                step[place], shift[place] = residuals[free[place]] - tube * signs[place], 1.0
            _newton_step(factor, size, step, shift)
            length, blocked = 1.0, -1
            for place in range(size):
                now, rate = signs[place] * beta[free[place]], signs[place] * step[place]
                room = cost - now if rate > 0 else now
                if room < length * abs(rate):
                    length, blocked = max(room, 0.0) / abs(rate), place
            for place in range(size):
                beta[free[place]] += length * step[place]
                _move(residuals, gram[free[place]], length * step[place])
            if blocked >= 0:
                is_outside = signs[blocked] * step[blocked] > 0
                beta[free[blocked]] = signs[blocked] * cost if is_outside else 0.0
                size -= 1
                for place in range(blocked, size):
                    free[place], signs[place] = free[place + 1], signs[place + 1]
                    _extend(factor, gram, free, place)
                continue
        # A row whose β can rise needs b ≥ its floor, and one whose β can fall b ≤ its ceiling.
        floor, ceiling, rising, falling = -math.inf, math.inf, 0, 0
        for row in range(rows):
            low = residuals[row] + (tube if beta[row] < -1e-12 * cost else -tube)
            high = residuals[row] + (-tube if beta[row] > 1e-12 * cost else tube)
            if low > floor and beta[row] < bound:
                floor, rising = low, row
            if high < ceiling and beta[row] > -bound:
                ceiling, falling = high, row
        if floor - ceiling < tolerance:
            return (floor + ceiling) / 2  # as libsvm, where no free row settles it
        level = residuals[free[0]] - tube * signs[0] if size else ceiling
        rises = floor - level > level - ceiling
        row, way = (rising, 1.0) if rises else (falling, -1.0)
        sign = math.copysign(1, beta[row]) if abs(beta[row]) > 1e-12 * cost else way
        place = 0
        while place < size and free[place] != row:
            place += 1
        if place == most:
            break
        free[place], signs[place] = row, sign
        if place == size:
            _extend(factor, gram, free, size)
            size += 1
    return math.nan


@subkernel
def _move(residuals: Floats, column: Floats, change: float) -> None:
    for row in range(len(residuals)):
        residuals[row] -= change * column[row]


@subkernel
def _extend(factor: Floats, gram: Floats, free: Ints, place: int) -> None:
    """Row `place` of the Cholesky factor of K + 1 among the free rows, its diagonal inverted.

    Adding 1 changes nothing where Σβ = 0, and makes a linear kernel's matrix regular.
    """
    for other in range(place + 1):
        rest = gram[free[place], free[other]] + 1
        for earlier in range(other):
            rest -= factor[place, earlier] * factor[other, earlier]
        if other < place:
            factor[place, other] = rest * factor[other, other]
        else:
            factor[place, place] = 1 / math.sqrt(max(rest, 0.0) + _DAMPING)


@subkernel
def _newton_step(factor: Floats, size: int, step: Floats, ones: Floats) -> None:
    """Replace the gradient g in `step` with (K + 1)⁻¹(g − b), for the b that makes its sum 0."""
    along = squares = 0.0
    for place in range(size):
        first, second = step[place], ones[place]
        for earlier in range(place):
            first -= factor[place, earlier] * step[earlier]
            second -= factor[place, earlier] * ones[earlier]
        step[place], ones[place] = first * factor[place, place], second * factor[place, place]
        along += step[place] * ones[place]
        squares += ones[place] ** 2
    for place in range(size):
        step[place] -= along / squares * ones[place]
    total = 0.0
    for place in range(size - 1, 0, -1):
        step[place] *= factor[place, place]
        total += step[place]
        for earlier in range(place):
            step[earlier] -= factor[place, earlier] * step[place]
    step[0] = -total
