"""A node's weight, value and impurity, with the terms that the search for its split adds up."""

import math
from typing import Any

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.trees.cart.gain import rounding
from learnscope.engine.models.trees.cart.scanning import ROW
from learnscope.engine.runtime.jit import subkernel

LIGHTEST = 1e-120
"""No row counts for less than this beside its node's heaviest, so that squares do not underflow."""


@subkernel
def weigh(
    entries: Ints, weights: Floats, labels: Ints, terms: Floats, totals: Floats
) -> tuple[float, float]:
    """Choose a unit near the heaviest row's weight, and return it with the node's weight in it.

    In that unit, `terms[:, 0]` gets each row's weight and `totals` each class's.
    """
    heaviest = 0.0
    for i in range(len(entries)):
        heaviest = max(heaviest, weights[entries[i] & ROW])
    unit = math.ldexp(0.5, math.frexp(heaviest)[1])  # a power of two keeps counts exact
    for label in range(len(totals)):
        totals[label] = 0
    weight = 0.0
    for i in range(len(entries)):
        row = entries[i] & ROW
        terms[row, 0] = max(weights[row] / unit, LIGHTEST)
        weight += terms[row, 0]
        if len(totals):
            totals[labels[row]] += terms[row, 0]
    return unit, weight


@subkernel
def describe(
    node: Any,
    entries: Ints,
    y: Floats,
    weight: float,
    terms: Floats,
    totals: Floats,
    shares: Floats,
) -> tuple[float, bool]:
    """Set the node's value and impurity. Return its loss, and whether it has over two classes.

    `terms[:, 1]` gets each row's weight times its deviation, on the same scale as the loss.
    `shares` gets the share of each class, but 0 for the majority.
    """
    classes, majority, present, minor_gini = len(totals), 0, 0, 0.0
    for label in range(classes):
        if totals[label] > totals[majority] * (1 + rounding(len(entries))):
            majority = label
    for label in range(classes):
        present += totals[label] > 0
        shares[label] = 0 if label == majority else totals[label] / weight
        minor_gini += shares[label] * (1 - shares[label])

    # Measuring from a heavy row keeps the digits of a response that is far from zero.
    origin = 0.0
    for i in range(len(entries)):
        row = entries[i] & ROW
        terms[row, 1] = np.float64(y[row] != majority) if classes else y[row]
        origin = terms[row, 1] if terms[row, 0] >= 1 else origin
    shift, scale = 0.0, 0.0
    for i in range(len(entries)):
        row = entries[i] & ROW
        shift += terms[row, 0] * (terms[row, 1] - origin)
        scale = max(scale, abs(terms[row, 1] - origin))
    shift /= weight
    loss = 0.0
    for i in range(len(entries) if scale > 0 else 0):
        row = entries[i] & ROW
        deviation = (terms[row, 1] - origin - shift) / scale
        terms[row, 1] = terms[row, 0] * deviation
        loss += terms[row, 1] * deviation

    node["value"] = majority if classes else origin + shift
    node["impurity"] = loss / weight * scale * scale + minor_gini
    mixed = present > 2
    return loss + mixed * weight * minor_gini, mixed
