"""Proof that a GLM has no finite estimate.

There is none exactly when some direction moves rows towards the bounds that their responses lie
on, and moves no other row. Iterating only suggests the rows and the direction: they are checked
here against the design alone, so that a strong but finite effect raises no alarm.
"""

from collections.abc import Iterable

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.models.linear.decomposition import Decomposition, decompose
from learnscope.engine.models.linear.design import Design
from learnscope.engine.models.linear.predictor import Escape

_ROUNDING = 1e-12
_NEGLIGIBLE = 1e-9


def find_escape(
    design: Design, usable: Bools, sides: Floats, suspects: Bools, guesses: Iterable[Floats]
) -> Escape | None:
    """An escape that moves only suspect rows, each to its side, near one of the guesses."""
    for guess in guesses:
        moving = suspects
        while moving.any():
            direction = guess
            if not moving.all():
                others = decompose(design, (~moving).astype(float), usable)
                if others.rank == usable.sum():
                    break
                direction = guess - others.solve(guess @ design.columns)
            distances = direction @ design.columns
            stray = np.abs(distances[~moving]).max(initial=0)
            margin = max(10 * stray, _ROUNDING * np.abs(guess).sum())
            confirmed = moving & (sides * distances > margin)
            if np.array_equal(confirmed, moving):
                return Escape(direction, margin)
            moving = confirmed
    return None


def free_directions(remaining: Decomposition | None, usable: Bools) -> Floats:
    """(terms, any): what the rows that no escape moves, if there are any, leave undetermined."""
    if remaining is None:
        return np.eye(len(usable))[:, usable]
    free = remaining.null_space(usable & ~remaining.kept)
    return np.where(np.abs(free) > _NEGLIGIBLE * np.abs(free).max(axis=0), free, 0)
