"""A table of data, as plain arrays."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats


@dataclass(frozen=True, eq=False)
class Variable:
    """One column, with NaN for a missing cell.

    A categorical variable has `levels`, in sorted order, and its values are their numbers.
    """

    name: str
    values: Floats
    levels: tuple[str, ...] | None = None

    @property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())


@dataclass(frozen=True, eq=False)
class DataTable:
    """Variables of one length, with different names. `notes` say how they were read.

    `unnamed` holds the names that were made up for empty cells of a header.
    """

    variables: tuple[Variable, ...]
    notes: tuple[str, ...] = ()
    unnamed: frozenset[str] = frozenset()

    def __len__(self) -> int:
        return len(self.variables[0].values) if self.variables else 0
