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
_EVEN = 1e-3


@subkernel
def rescale(entries: Ints, weights: Floats, terms: Floats) -> tuple[float, bool]:
    """Put each row's weight in `terms[:, 0]`, in a unit near the heaviest, and return that unit.

    Return also whether the weights are so even that it serves every node below too.
    """
    lightest, heaviest = np.inf, 0.0
    for i in range(len(entries)):
        own = weights[entries[i] & ROW]
        lightest, heaviest = min(lightest, own), max(heaviest, own)
    unit = math.ldexp(0.5, math.frexp(heaviest)[1])  # a power of two keeps counts exact
    for i in range(len(entries)):
        row = entries[i] & ROW
        terms[row, 0] = max(weights[row] / unit, LIGHTEST)
    return unit, lightest > _EVEN * heaviest


@subkernel
def weigh(entries: Ints, labels: Ints, terms: Floats, totals: Floats) -> float:
    """Return the node's weight, and put each class's in `totals`."""
    for label in range(len(totals)):
        totals[label] = 0
    weight = 0.0
    for i in range(len(entries)):
        row = entries[i] & ROW
        weight += terms[row, 0]
        if len(totals):
            totals[labels[row]] += terms[row, 0]
    return weight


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
    if not len(totals):
        return _describe_numbers(node, entries, y, weight, terms), False
    majority, present, minor_share, minor_gini = 0, 0, 0.0, 0.0
    for label in range(len(totals)):
        if totals[label] > totals[majority] * (1 + rounding(len(entries))):
            majority = label
    for label in range(len(totals)):
        present += totals[label] > 0
        shares[label] = 0 if label == majority else totals[label] / weight
        minor_share += shares[label]
        minor_gini += shares[label] * (1 - shares[label])
    for i in range(len(entries) if node["splittable"] else 0):
        row = entries[i] & ROW
        terms[row, 1] = terms[row, 0] * (np.float64(y[row] != majority) - minor_share)
    variance, mixed = minor_share * (1 - minor_share), present > 2
    node["value"], node["impurity"] = majority, variance + minor_gini
    return weight * (variance + mixed * minor_gini), mixed


@subkernel
def _describe_numbers(node: Any, entries: Ints, y: Floats, weight: float, terms: Floats) -> float:
    # Measuring from a heavy row keeps the digits of a response that is far from zero.
    heavy = 0
    while heavy + 1 < len(entries) and terms[entries[heavy] & ROW, 0] < _EVEN:
        heavy += 1
    origin, shift, scale = y[entries[heavy] & ROW], 0.0, 0.0
    for i in range(len(entries)):
        row = entries[i] & ROW
        shift += terms[row, 0] * (y[row] - origin)
        scale = max(scale, abs(y[row] - origin))
    shift /= weight
    loss = 0.0
    for i in range(len(entries) if scale > 0 else 0):
        row = entries[i] & ROW
        deviation = (y[row] - origin - shift) / scale
        terms[row, 1] = terms[row, 0] * deviation
        loss += terms[row, 1] * deviation
    node["value"], node["impurity"] = origin + shift, loss / weight * scale * scale
    return loss
