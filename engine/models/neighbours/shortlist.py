"""The compiled loops of `Shortlist`: a float32 product, and exact distances to the few near points.

The product of a few queries with a few points is compared while it is still in the processor's
registers. A library's matrix product stores it for a second pass, and takes 1.6 times as long.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.neighbours.kernels import replace_top
from learnscope.engine.runtime.jit import subkernel, summing_kernel

QUERIES, POINTS = 6, 16
"""A group of queries times a panel of points fills 12 of the 16 vector registers of AVX2."""

_CACHED_CELLS = 50_000


@summing_kernel
def settle_shortlist(
    groups: Floats,
    panels: Floats,
    offsets: Floats,
    growth: float,
    queries: Floats,
    rows: Floats,
    factors: Floats,
    heaps: Floats,
    points: Ints,
) -> None:
    """Take the exact squared distances from `queries` to the `rows` near them into max-heaps.

    The products of `groups` (groups, columns, QUERIES) and `panels` (panels, columns, POINTS) are
    estimates. A row is passed over if its own is above `growth` × the heap's top + the offset.
    """
    bounds = np.empty((len(groups), QUERIES), dtype=np.float32)
    for query in range(bounds.size):  # the last group is padded
        bounds[query // QUERIES, query % QUERIES] = np.inf if query < len(queries) else -np.inf
    masks = np.empty(QUERIES, dtype=np.uint16)
    at_once = _CACHED_CELLS // panels[0].size + 1
    for first in range(0, len(panels), at_once):
        for group in range(len(groups)):
            last = min(first + at_once, len(panels))
            panel = _next_near(groups, group, panels, first, last, bounds, masks)
            while panel < last:
                for member in range(min(QUERIES, len(queries) - group * QUERIES)):
                    query, mask, row = group * QUERIES + member, int(masks[member]), panel * POINTS
                    while mask and row < len(rows):
                        if mask & 1:
                            square = 0.0
                            for column in range(len(factors)):
                                gap = (queries[query, column] - rows[row, column]) * factors[column]
                                square += gap * gap
                            if square < heaps[query, 0]:
                                replace_top(heaps, points, query, square, row)
                                bounds[group, member] = growth * heaps[query, 0] + offsets[query]
                        mask, row = mask >> 1, row + 1
                panel = _next_near(groups, group, panels, panel + 1, last, bounds, masks)


@subkernel
def _next_near(
    groups: Floats, group: int, panels: Floats, panel: int, last: int, bounds: Floats, masks: Ints
) -> int:
    """The first panel from this one on with a point that may be near the group, or else `last`."""
    while panel < last and not _mark_near(groups[group], panels[panel], bounds[group], masks):
        panel += 1
    return panel


@cast(Callable[[Any], Callable[..., bool]], intrinsic)
def _mark_near(_typing: Any, group: Any, panel: Any, bounds: Any, masks: Any) -> Any:
    """Set bit p of `masks[q]` unless (group.T @ panel)[q, p] > bounds[q]. True if any is set.

    Numba has no vectors of numbers, so this is written in LLVM's, which suit every processor.
    """
    single, bits, index = ir.FloatType(), ir.IntType(POINTS), ir.IntType(32)
    vector = ir.VectorType(single, POINTS)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args, values, strict=True)
        group, panel, bounds, masks = (context.make_array(t)(context, builder, v) for t, v in pairs)

        def spread(start: Any, place: int) -> Any:
            """The number in this place, in every lane of a vector."""
            number = builder.load(builder.gep(start, [index(place)]))
            lanes = builder.insert_element(vector(None), number, index(0))
            return builder.shuffle_vector(lanes, lanes, ir.VectorType(index, POINTS)(None))

        totals = [
            cgutils.alloca_once_value(builder, vector(None))  # type: ignore[no-untyped-call]
            for _query in range(QUERIES)
        ]
        panel_rows = builder.bitcast(panel.data, vector.as_pointer())
        with cgutils.for_range(builder, builder.extract_value(group.shape, 0)) as loop:
            of_points = builder.load(builder.gep(panel_rows, [loop.index]), align=4)
            of_queries = builder.gep(
                group.data, [builder.mul(loop.index, loop.index.type(QUERIES))]
            )
            for query, total in enumerate(totals):
                product = builder.fmul(spread(of_queries, query), of_points, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        union = bits(0)
        for query, total in enumerate(totals):
            # An unordered comparison is true for NaN, which an overflow may give.
            is_near = builder.fcmp_unordered("<=", builder.load(total), spread(bounds.data, query))
            mask = builder.bitcast(is_near, bits)
            builder.store(mask, builder.gep(masks.data, [index(query)]))
            union = builder.or_(union, mask)
        return builder.icmp_unsigned("!=", union, bits(0))

    return types.boolean(group, panel, bounds, masks), generate
