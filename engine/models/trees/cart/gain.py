"""What a split gains. Every search for a split, and every table of them, takes it from here."""

import math

from learnscope.engine.core.arrays import Floats
from learnscope.engine.runtime.jit import subkernel


@subkernel
def rounding(rows: int) -> float:
    """Sums over this many rows are tied if they are this close, relative to their size."""
    return max(1e-12, 1e-15 * rows)


@subkernel
def split_gain(spread: float, side: float, weight: float) -> float:
    """The fall in variance when a node of this `weight` is cut in two: s² / (w (W − w)).

    One `side` has the weight w, and `spread` is s², where its weighted deviations from the node's
    mean sum to s. For the Gini index, `spread` adds up s² over the classes' indicators.
    """
    return spread / (side * (weight - side))


@subkernel
def midpoint(below: float, above: float) -> float:
    """The threshold between two values. It is under `above` even where they are adjacent floats."""
    middle = below / 2 + above / 2
    return middle if below <= middle < above else below


@subkernel
def bits(weight: float) -> float:
    """w log₂ w, which is 0 for no weight."""
    return weight * math.log2(weight) if weight > 0 else 0.0


@subkernel
def class_loss(counts: Floats, by_entropy: bool) -> float:
    """The total of `counts` (classes,), times their Gini index or their entropy in bits."""
    weight = purity = 0.0
    for label in range(len(counts)):
        weight += counts[label]
        purity += bits(counts[label]) if by_entropy else counts[label] * counts[label]
    if weight <= 0:
        return 0.0
    return max(bits(weight) - purity if by_entropy else weight - purity / weight, 0.0)
