"""The checked inputs of a fit, with the predictors moved to where arithmetic is accurate."""

from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.runtime.progress import blocks

EPSILON = float(np.finfo(float).eps)
_LARGEST = 1e100  # sums of weighted squares must not overflow
_ROWS_FOR_CENTRE = 16
_BLOCK_VALUES = 2**16


def peak(values: Floats) -> float:
    """The largest of some values, or NaN if one is. `max` takes four times as long to start."""
    return values.item(values.argmax())


def checked(values: Floats, name: str) -> Floats:
    values = np.asarray(values, float)
    flat = values.ravel("K")
    if len(flat) and not (peak(flat) <= _LARGEST and flat.item(flat.argmin()) >= -_LARGEST):
        message = _("{name} must hold finite numbers, no larger than {largest:g} in size.")
        raise InputError(message.format(name=name, largest=_LARGEST))
    return values


def checked_response(y: Floats, weights: Floats | None) -> tuple[Floats, Floats | None]:
    if weights is not None and ((weights := checked(weights, _("The weights"))) < 0).any():
        raise InputError(_("The weights cannot be negative."))
    return checked(y, _("The response")), weights


def no_rows() -> InputError:
    return InputError(_("There are no rows to fit."))


@lru_cache(maxsize=8)
def row_blocks(terms: int, rows: int) -> tuple[slice, ...]:
    """Slices of the rows of a (terms, rows) array: small for the cache, yet taller than wide."""
    return tuple(blocks(rows, max(_BLOCK_VALUES // terms, 8 * terms)))


class Scaling(NamedTuple):
    """z = (x − centre) / scale. `centre` is (predictors,), and the others are (terms,).

    `origins` is how far each term was moved, in its new units. Its rounding error grows with that.
    """

    centre: Floats
    scale: Floats
    origins: Floats

    def columns(self, x: Floats) -> Floats:
        """(rows, predictors) to (terms, rows), where the first term is the intercept's ones."""
        columns = _centred(x, self.centre)
        columns /= self.scale[:, None]
        return columns

    def original(self, coefficients: Floats, absolute: bool = False) -> Floats:
        """Coefficients of z as coefficients of x, both (terms, any).

        With `absolute`, nothing cancels: that is the size to judge a result's rounding by.
        """
        original = coefficients / self.scale[:, None]
        original[0] -= (-abs(self.centre) if absolute else self.centre).dot(original[1:])
        return original


class Design(NamedTuple):
    """The scaled training rows. `columns` is (terms, rows), within [−1, 1]."""

    scaling: Scaling
    columns: Floats

    @classmethod
    def of(cls, x: Floats, weights: Floats | None) -> "Design":
        x = checked(x, _("The predictors"))
        used = x if weights is None else x[weights > 0]
        if not len(used):
            raise no_rows()
        # Any typical value will do, as the intercept absorbs it. A median ignores outliers,
        # and keeps dummies and constants exact.
        sample = used[:: len(used) // _ROWS_FOR_CENTRE + 1].copy()
        sample.sort(0)
        centre = sample[len(sample) // 2]
        columns = _centred(x, centre)
        sizes = [
            np.maximum.reduce(abs(columns[:, block]), 1) for block in row_blocks(*columns.shape)
        ]
        scale = reduce(np.maximum, sizes)
        if np.count_nonzero(scale) < len(scale):
            scale[scale == 0] = 1
        columns /= scale[:, None]
        origins = np.zeros(len(scale))
        np.abs(centre, origins[1:])
        origins /= scale
        return cls(Scaling(centre, scale, origins), columns)

    def weights(self, given: Floats | None) -> Floats:
        """Unless they are given, the intercept's ones serve."""
        return self.columns[0] if given is None else given

    def subset(self, rows: Bools) -> "Design":
        return Design(self.scaling, self.columns.compress(rows, axis=1))


def _centred(x: Floats, centre: Floats) -> Floats:
    columns = np.empty((len(centre) + 1, len(x)))
    columns[0] = 1.0
    for block in row_blocks(*columns.shape):
        np.subtract(x[block].T, centre[:, None], columns[1:, block])
    return columns
