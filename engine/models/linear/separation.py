"""Proof that a GLM has no finite estimate.

There is none exactly when some direction moves rows towards the bounds that their responses lie
on, and moves no other row. Iterating only suggests the rows and the direction: they are checked
here against the design alone, so that a strong but finite effect raises no alarm.
"""

from collections.abc import Iterable

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.models.linear.factorisation import Factorisation, factorise
from learnscope.engine.models.linear.predictor import SeparatingDirection
from learnscope.engine.models.linear.scaling import ScaledColumns

_ROUNDING = 1e-12
_NEGLIGIBLE = 1e-9


def find_separation(
    scaled: ScaledColumns,
    usable: Bools,
    sides: Floats,
    suspects: Bools,
    candidates: Iterable[Floats],
) -> SeparatingDirection | None:
    """A direction near one of the candidates that moves only suspect rows, each to its side."""
    for candidate in candidates:
        moving = suspects
        while moving.any():
            direction = candidate
            if not moving.all():
                others = factorise(scaled, (~moving).astype(float), usable)
                if others.rank == usable.sum():
                    break
                direction = candidate - others.solve(scaled.combined(candidate))
            distances = scaled.combined(direction)
            stray = np.abs(distances[~moving]).max(initial=0)
            margin = max(10 * stray, _ROUNDING * np.abs(candidate).sum())
            confirmed = moving & (sides * distances > margin)
            if np.array_equal(confirmed, moving):
                return SeparatingDirection(direction, margin)
            moving = confirmed
    return None


def undetermined_directions(remaining: Factorisation | None, usable: Bools) -> Floats:
    """(p, any): what the rows that are not separated, if there are any, leave undetermined."""
    if remaining is None:
        return np.eye(len(usable))[:, usable]
    undetermined = remaining.null_space(usable & ~remaining.kept)
    return np.where(
        np.abs(undetermined) > _NEGLIGIBLE * np.abs(undetermined).max(axis=0), undetermined, 0
    )
