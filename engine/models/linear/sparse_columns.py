"""A design that is mostly zeros, as a factor of many levels makes it. Sums then skip the zeros."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FEWEST_COLUMNS, _FEWEST_CELLS = 48, 200_000
_MOST_FILLED = 0.04  # of a sparse column's rows
_ROWS_TO_JUDGE_BY = 200


class SparseColumns(NamedTuple):
    """The columns (p, rows) as a sparse `matrix`, in which some may still be dense."""

    matrix: "csr_array"

    @classmethod
    def of(cls, columns: Floats) -> "SparseColumns | None":
        """None unless the design is large and at least half of its columns are sparse."""
        size, rows = columns.shape
        if size < _FEWEST_COLUMNS or columns.size < _FEWEST_CELLS:
            return None
        sample = columns[:, :: rows // _ROWS_TO_JUDGE_BY + 1]
        if np.median(np.count_nonzero(sample, axis=1)) > _MOST_FILLED * sample.shape[1]:
            return None
        from scipy.sparse import csr_array

        places = np.flatnonzero(columns != 0)
        return cls(csr_array((columns.take(places), divmod(places, rows)), shape=columns.shape))

    def of_rows(self, rows: Bools) -> "SparseColumns":
        return SparseColumns(self.matrix[:, rows])

    def weighted(self, usable: Bools, weights: Floats | None) -> "SparseColumns":
        """The usable columns, with each row times the root of its weight."""
        matrix = self.matrix[usable]
        if weights is not None:
            matrix.data *= np.sqrt(weights)[matrix.indices]
            matrix.eliminate_zeros()
        return SparseColumns(matrix)

    @property
    def counts(self) -> Ints:
        """(p,): how many rows of each column are not 0."""
        return np.diff(self.matrix.indptr)

    def cross_products(self) -> Floats:
        """ZᵀZ, shaped (p, p)."""
        is_dense = self.counts > _MOST_FILLED * self.matrix.shape[1]
        dense, sparse = self.matrix[is_dense].toarray(), self.matrix[~is_dense]
        products = np.zeros((len(is_dense),) * 2)
        among, places = (sparse @ sparse.T).tocoo(), np.flatnonzero(~is_dense)
        products[places[among.row], places[among.col]] = among.data
        products[np.ix_(~is_dense, is_dense)] = sparse @ dense.T
        products[is_dense] = products[:, is_dense].T
        products[np.ix_(is_dense, is_dense)] = dense @ dense.T
        return products

    def split(self) -> tuple[Floats, Bools, Floats]:
        """Rotate the rows so that a factor's columns need one row each, as a step towards QR.

        Those are columns that share no row, and so are orthogonal already. Returns their rows
        (levels, p), which the other columns are (p,), and what is left of those (others, rows).
        """
        matrix = self.matrix
        taken, is_other = np.zeros(matrix.shape[1], bool), np.ones(matrix.shape[0], bool)
        for column in np.argsort(self.counts, kind="stable"):
            rows = matrix.indices[matrix.indptr[column] : matrix.indptr[column + 1]]
            if len(rows) and not taken[rows].any():
                taken[rows], is_other[column] = True, False
        levels, rest = matrix[~is_other], matrix[is_other].toarray()
        lengths = np.hypot.reduceat(abs(levels.data), levels.indptr[:-1])
        levels.data /= np.repeat(lengths, np.diff(levels.indptr))
        top = np.zeros((len(lengths), len(is_other)))
        top[:, ~is_other] = np.diag(lengths)
        for _projection in range(2):  # the second wins back what the first lost to rounding
            along = levels @ rest.T
            top[:, is_other] += along
            rest -= along.T @ levels
        return top, is_other, rest
