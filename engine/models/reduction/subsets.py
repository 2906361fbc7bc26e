"""Best-subset, forward and backward selection, and the criteria that compare their sizes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dgelsy

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.models.linear.coefficients import ratio
from learnscope.engine.models.linear.factorisation import COLLINEAR
from learnscope.engine.models.linear.triangle import Triangle, reused
from learnscope.engine.runtime.progress import Progress, Task

MOST_SEARCHED = 50
"""Columns, for the best subsets."""
# About a second, and about a minute. Counting nodes gives every machine the same answer.
_NODES_FOR_ALL_SIZES, _MOST_NODES = 500_000, 50_000_000
# Sums of squares that differ by less than this share of the total are tied.
_TIED = 1e-13
_EXACT = 1e-24


@dataclass(frozen=True, eq=False)
class SubsetPath:
    """The subset of each size from 0, and its least-squares fit.

    `chosen` and `slopes`, which are those of the standardised columns, are (sizes, columns).
    A path that `is_cut_short` lacks its larger sizes, whose search would take too long.
    """

    triangle: Triangle
    chosen: Bools
    slopes: Floats
    is_cut_short: bool = False

    @cached_property
    def rss(self) -> Floats:
        """(sizes,). It is 0 where it is no more than rounding."""
        rss = self.triangle.rss(self.slopes)
        return np.where(rss > _EXACT * self.triangle.total, rss, 0)

    @cached_property
    def error_variance(self) -> float:
        """σ̂² from the fit to all columns, or NaN if that fit leaves no error to estimate it by."""
        directions, values, along = self.triangle.principal_components()
        real = values > COLLINEAR * self.triangle.weight**0.5
        (rss,) = self.triangle.rss((along / values)[None, real] @ directions[real])
        df = self.triangle.weight - 1 - real.sum()
        return rss / df if df > 0 and rss > _EXACT * self.triangle.total else math.nan

    @property
    def r2(self) -> Floats:
        return 1 - ratio(self.rss, self.rss[:1])

    @property
    def adjusted_r2(self) -> Floats:
        """1 − (1 − R²)(n − 1) / (n − k), for k coefficients with the intercept."""
        n = self.triangle.weight
        return 1 - ratio((1 - self.r2) * (n - 1), n - self._counts)

    @property
    def cp(self) -> Floats:
        """Mallows's Cp = RSS / σ̂² − n + 2k."""
        return self.rss / self.error_variance - self.triangle.weight + 2 * self._counts

    @property
    def bic(self) -> Floats:
        """n log(RSS / TSS) + k log n, as in `leaps`. It is a constant away from R's `BIC`."""
        n, share = self.triangle.weight, ratio(self.rss, self.rss[:1])
        return n * np.log(np.where(share > 0, share, np.nan)) + self._counts * math.log(n)

    @property
    def _counts(self) -> Ints:
        return np.arange(1, len(self.slopes) + 1)


def forward(triangle: Triangle, most: int) -> Task[SubsetPath]:
    """Add the column that lowers the RSS most, the first of any that tie."""
    rest, residuals = _unit_problem(triangle)
    floors, order = _floors(triangle) ** 2, list[int]()
    most = min(most, *rest.shape)
    while len(order) < most:
        yield Progress(len(order), most)
        squares = np.einsum("ij,ij->j", rest, rest)
        if not (is_new := squares > floors).any():
            break
        gains = np.where(is_new, (residuals @ rest) ** 2 / np.maximum(squares, floors), -1)
        order.append(int(np.argmax(gains >= gains.max() - _TIED)))
        along = rest[:, order[-1]] / squares[order[-1]] ** 0.5
        rest -= np.outer(along, along @ rest)
        residuals -= (along @ residuals) * along
    return _nested(triangle, order)


def backward(triangle: Triangle, most: int) -> Task[SubsetPath]:
    """Drop the column that raises the RSS least, the last of any that tie.

    It starts from the fit to all columns, which leaves out aliased ones as R's `lm` does.
    """
    if (count := np.count_nonzero(triangle.units)) >= triangle.weight:
        message = _(
            "Backward selection starts from all {count:,} columns, so it needs more training rows "
            "than {rows:,.0f}. Forward selection does not."
        )
        raise InputError(message.format(count=count, rows=triangle.weight), "model.search")
    kept = yield from _independent(triangle)
    r, effects = _decomposed(*_unit_problem(triangle), kept)
    # The slopes are root·effects, and dropping column j adds slope² / ‖root[j]‖² to the RSS.
    root, dropped = np.linalg.inv(r), list[int]()
    while kept:
        yield Progress(len(dropped), len(dropped) + len(kept))
        squares = np.vecdot(root, root)
        costs = (root @ effects) ** 2 / squares
        place = int(np.flatnonzero(costs <= costs.min() + _TIED)[-1])
        along = root[place] / squares[place] ** 0.5
        root = np.delete(root, place, axis=0)
        root -= np.outer(root @ along, along)
        dropped.append(kept.pop(place))
    return _nested(triangle, dropped[::-1][:most])


def best(triangle: Triangle, most: int, needed: int) -> Task[SubsetPath]:
    """The subset of each size with the least RSS, by branch and bound.

    Where very many subsets fit about equally well, the path stops at the `needed` size.
    """
    if (count := np.count_nonzero(triangle.units)) > MOST_SEARCHED:
        message = _(
            "Too many subsets: {count:,} columns have 2^{count} of them, and the best are found "
            "for at most {most} columns. Use forward selection, or fewer predictors."
        )
        raise InputError(message.format(count=count, most=MOST_SEARCHED), "model.search")
    most = min(most, len((yield from _independent(triangle))))
    search = partial(reused, _best_up_to, triangle)
    if path := (yield from search(most, _NODES_FOR_ALL_SIZES)):
        return path
    if path := (yield from search(min(needed, most), _MOST_NODES)):
        return replace(path, is_cut_short=needed < most)
    message = _(
        "Too many subsets of size {size} fit about equally well to find the best. "
        "Use a smaller size, or forward selection."
    )
    raise InputError(message.format(size=needed), "model.search")


def _best_up_to(triangle: Triangle, size: int, most_nodes: int) -> Task[SubsetPath | None]:
    from learnscope.engine.models.reduction.branch_and_bound import best_subsets

    (columns, response), varies = _unit_problem(triangle), triangle.units > 0
    found = yield from best_subsets(columns[:, varies], response, size, _TIED, most_nodes)
    if found is None:
        return None
    chosen, slopes = np.zeros((size + 1, len(varies)), bool), np.zeros((size + 1, len(varies)))
    chosen[:, varies] = found
    for fit, subset in zip(slopes[1:], chosen[1:], strict=True):
        fit[subset] = _least_squares(triangle.columns[:, subset], triangle.response)
    return SubsetPath(triangle, chosen, slopes)


def _least_squares(columns: Floats, response: Floats) -> Floats:
    """By pivoted QR, since a subset may be aliased once the fit is exact."""
    # NumPy's `lstsq` would take longer than the whole search of twenty columns.
    count = columns.shape[1]
    return dgelsy(columns, response, np.zeros(count, np.int32), 1e-11, 4 * count + 1)[1][:count]


def _unit_problem(triangle: Triangle) -> tuple[Floats, Floats]:
    """Copies of the columns and the response with length 1, on which tolerances are absolute."""
    return triangle.columns / triangle.weight**0.5, triangle.response / (triangle.total**0.5 or 1)


def _floors(triangle: Triangle) -> Floats:
    """A column of length 1 is aliased if no more than this is left of it."""
    return np.maximum(COLLINEAR, triangle.noise / triangle.weight**0.5)


def _independent(triangle: Triangle) -> Task[list[int]]:
    """The columns that are not made of earlier ones."""
    rest, floors, kept = _unit_problem(triangle)[0], _floors(triangle), list[int]()
    if len(rest) >= len(floors) and (abs(rest.diagonal()) > floors).all():
        return list(range(len(floors)))
    for place, floor in enumerate(floors):
        yield Progress(place, len(floors))
        if (length := np.linalg.norm(rest[:, place])) > floor:
            along, later = rest[:, place] / length, rest[:, place + 1 :]
            later -= np.outer(along, along @ later)
            kept.append(place)
    return kept


def _decomposed(columns: Floats, response: Floats, order: Sequence[int]) -> tuple[Floats, Floats]:
    """R (k, k) and Qᵀy (k,), for k independent columns in this order."""
    r = np.asarray(np.linalg.qr(np.column_stack([columns[:, order], response]), mode="r"))
    return r[: len(order), :-1], r[: len(order), -1]


def _nested(triangle: Triangle, order: Sequence[int]) -> SubsetPath:
    """The fits to the first 0, 1, … of these columns, all from one decomposition."""
    r, effects = _decomposed(triangle.columns, triangle.response, order)
    is_in = np.tri(len(order) + 1, len(order), -1, dtype=bool)
    chosen = np.zeros((len(is_in), len(triangle.units)), bool)
    slopes = np.zeros(chosen.shape)
    chosen[:, order], slopes[:, order] = is_in, solve_triangular(r, (is_in * effects).T).T
    return SubsetPath(triangle, chosen, slopes)
