"""The kernel that adds up the outputs of many trees.

A block of rows descends a tree together, and each node deals its rows out to its children. So no
branch of the code depends on a row's way, as it would if the rows went down one by one.
"""

from typing import Any

import numpy as np
from numpy import uintp

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.trees.cart.tree import branch
from learnscope.engine.runtime.jit import kernel, subkernel

_BLOCK = 1024


@kernel
def add_outputs(
    column: Ints,
    threshold: Floats,
    left: Ints,
    value: Floats | Ints,
    levels: Ints,
    routes: Ints,
    starts: Ints,
    first: int,
    last: int,
    x: Floats,
    lines: Ints,
    weight: float,
    scores: Floats,
) -> bool:
    """As `TreeSeries.add_to`. Return whether all values met were finite."""
    finite, dealt = True, np.empty((2, _BLOCK), np.uint32)  # rows pass from line to line
    pending = np.empty((_BLOCK, 3), np.int64)  # a node with rows, their line, and where they end
    for start in range(0, len(x), _BLOCK):
        size = min(len(x) - start, _BLOCK)
        for tree in range(first, last):
            line = lines[tree % len(lines)] if len(lines) else -1
            for place in range(size):
                dealt[0, place] = start + place
            node, side, low, high, top = starts[tree], 0, 0, size, 0
            while low < size:
                if left[node] >= 0:
                    are_finite, right = _deal(
                        x, column[node], threshold[node], levels, routes, dealt, side, low, high
                    )
                    finite &= are_finite
                    node, side = starts[tree] + left[node] + (right == high - low), 1 - side
                    if 0 < right < high - low:
                        pending[top, 0], pending[top, 1], pending[top, 2] = node + 1, side, high
                        top, high = top + 1, high - right
                    continue
                own = int(value[node]) if line < 0 else line
                added = weight if line < 0 else weight * value[node]
                for place in range(low, high):
                    scores[uintp(own), dealt[side, uintp(place)]] += added
                low = high
                if top:
                    top -= 1
                    node, side, high = pending[top, 0], pending[top, 1], pending[top, 2]
    return finite


@subkernel
def _deal(
    x: Floats,
    predictor: int,
    threshold: float,
    levels: Ints,
    routes: Ints,
    dealt: Ints,
    side: int,
    low: int,
    high: int,
) -> tuple[bool, int]:
    """Move a span of rows to the other line, those for the left child first.

    Return whether their values are finite, and how many go right.
    """
    rows, out, values = dealt[side, low:high], dealt[1 - side, low:high], x[:, predictor]
    finite, count = True, levels[predictor]
    right: Any = 0
    for place in range(len(rows)):
        row = rows[place]
        finite &= abs(values[row]) < np.inf
        child = branch(values[row], threshold, count, routes, False)
        out[uintp(place - right)] = out[uintp(len(rows) - 1 - right)] = row
        right += child
    return finite, right
