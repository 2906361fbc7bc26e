"""Filling in missing values from the training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.data.rows import Predictor


@dataclass(frozen=True, eq=False)
class Imputer:
    """What the training rows say of each predictor.

    `fill` (predictors,) is a number's mean. For a category it is the level for gaps if there is
    one and training rows have a gap, and otherwise the commonest. `seen` has, by the place of each
    predictor that has values which the training rows lack, the values that they do have.
    `predictors` know the means that they are filled with.
    """

    fill: Floats
    seen: dict[int, Floats]
    predictors: tuple[Predictor, ...]

    @classmethod
    def of(cls, predictors: Sequence[Predictor], raw: Floats) -> Self:
        """From training rows shaped (rows, predictors)."""
        fill, seen, marked = np.zeros(len(predictors)), {}, list(predictors)
        for place, (predictor, values) in enumerate(zip(predictors, raw.T, strict=True)):
            present = values[~np.isnan(values)]
            if predictor.levels is not None:
                counts = np.bincount(present.astype(int), minlength=predictor.width)
                has_gap_level = predictor.has_gap_level and len(present) < len(values)
                fill[place] = predictor.width - 1 if has_gap_level else counts.argmax()
                if not counts.all():
                    seen[place] = np.flatnonzero(counts).astype(float)
            elif len(present):
                # The mean of equal numbers can differ from them by rounding, which a model fits.
                fill[place] = np.clip(present.mean(), present.min(), present.max())
                imputed = None if fill[place] in present else float(fill[place])
                marked[place] = replace(predictor, imputed=imputed)
            else:
                seen[place] = present  # it becomes a constant, which has no effect
        return cls(fill, seen, tuple(marked))

    def unknown(self, raw: Floats) -> Bools:
        """Which cells are missing, or hold a level that no training row has."""
        unknown = np.isnan(raw)
        for place, values in self.seen.items():
            unknown[:, place] = ~np.isin(raw[:, place], values)
        return unknown

    def filled(self, raw: Floats) -> Floats:
        unknown = self.unknown(raw)
        return np.where(unknown, self.fill, raw) if unknown.any() else raw
