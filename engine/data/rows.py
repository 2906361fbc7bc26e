"""Rows as every model takes them: numbers only, with categorical predictors already encoded."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from engine.arrays import Floats


@dataclass(frozen=True, eq=False)
class Rows:
    """`x` is shaped (rows, columns). With `classes`, `y` holds their numbers, from 0.

    Not every class need occur.
    """

    x: Floats
    y: NDArray[Any]
    classes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.x)
