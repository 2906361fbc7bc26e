"""The checked inputs of a fit, with the predictors moved to where arithmetic is accurate."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats
from engine.errors import InputError
from engine.i18n import _
from engine.progress import blocks

EPSILON = float(np.finfo(float).eps)
_LARGEST = 1e100  # sums of weighted squares must not overflow
_ROWS_FOR_CENTRE = 128
_BLOCK_VALUES = 2**16


def checked(values: Floats, name: str) -> Floats:
    values = np.asarray(values, dtype=float)
    if values.size and not -_LARGEST <= values.min() <= values.max() <= _LARGEST:
        message = _("{name} must hold finite numbers, no larger than {largest:g} in size.")
        raise InputError(message.format(name=name, largest=_LARGEST))
    return values


def row_weights(weights: Floats | None, rows: int) -> Floats:
    weights = np.ones(rows) if weights is None else checked(weights, _("The weights"))
    if not weights.any():
        raise InputError(_("There are no rows to fit."))
    if weights.min() < 0:
        raise InputError(_("The weights cannot be negative."))
    return weights


def row_blocks(columns: Floats) -> Iterator[slice]:
    """Slices of the rows of a (terms, rows) array: small for the cache, yet taller than wide."""
    terms, rows = columns.shape
    return blocks(rows, max(_BLOCK_VALUES // terms, 8 * terms))


@dataclass(frozen=True, eq=False)
class Scaling:
    """z = (x − centre) / scale, for each predictor."""

    centre: Floats
    scale: Floats

    def columns(self, x: Floats) -> Floats:
        """(rows, predictors) to (terms, rows), where the first term is the intercept's ones."""
        columns = _centred(x, self.centre)
        columns[1:] /= self.scale[:, None]
        return columns

    def original(self, coefficients: Floats, absolute: bool = False) -> Floats:
        """Coefficients of z as coefficients of x, both (terms, any).

        With `absolute`, nothing cancels: that is the size to judge a result's rounding by.
        """
        slopes = coefficients[1:] / self.scale[:, None]
        shift = np.abs(self.centre) if absolute else -self.centre
        return np.vstack([coefficients[0] + shift @ slopes, slopes])

    @property
    def origins(self) -> Floats:
        """How far each term was moved, in its new units. Its rounding error grows with that."""
        return np.concatenate([[0.0], np.abs(self.centre) / self.scale])


@dataclass(frozen=True, eq=False)
class Design:
    """The scaled training rows. `columns` is (terms, rows), within [−1, 1]."""

    scaling: Scaling
    columns: Floats

    @classmethod
    def of(cls, x: Floats, weights: Floats) -> "Design":
        x = checked(x, _("The predictors"))
        # Any typical value will do, as the intercept absorbs it. A median ignores outliers,
        # and keeps dummies and constants exact.
        used = np.flatnonzero(weights)
        sample = x[used[:: len(used) // _ROWS_FOR_CENTRE + 1]]
        centre = np.sort(sample, axis=0)[len(sample) // 2]
        columns = _centred(x, centre)
        scale = np.maximum(columns[1:].max(axis=1), -columns[1:].min(axis=1))
        scale[scale == 0] = 1
        columns[1:] /= scale[:, None]
        return cls(Scaling(centre, scale), columns)

    def subset(self, rows: Bools) -> "Design":
        return self if rows.all() else Design(self.scaling, self.columns.compress(rows, axis=1))


def _centred(x: Floats, centre: Floats) -> Floats:
    columns = np.empty((len(centre) + 1, len(x)))
    columns[0] = 1
    for block in row_blocks(columns):
        np.subtract(x[block].T, centre[:, None], out=columns[1:, block])
    return columns
