"""The numbers that a linear model can be fitted to."""

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _

EPSILON = float(np.finfo(float).eps)
_LARGEST = 1e100  # sums of weighted squares must not overflow


def check_finite(values: Floats, name: str) -> Floats:
    """The values as floats. `name` is what the message calls them if one is NaN or too large."""
    values = np.asarray(values, float)
    flat = values.ravel("K")
    # `argmin` and `argmax` find a NaN too, and on a small fit cost a quarter of `min` and `max`.
    if len(flat) and not -_LARGEST <= flat[flat.argmin()] <= flat[flat.argmax()] <= _LARGEST:
        message = _("{name} must hold finite numbers, no larger than {largest:g} in size.")
        raise InputError(message.format(name=name, largest=_LARGEST))
    return values
