"""The columns of a linear model: treatment-coded levels, and powers of the numbers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.design.basis import PolynomialBasis, to_raw_powers
from learnscope.engine.data.rows import Rows

MOST_TERMS = 2_000
_MOST_CELLS = 100_000_000
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def power_name(name: str, power: int) -> str:
    return name if power == 1 else name + str(power).translate(_RAISED)


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """Each predictor's first level is its baseline. `names` begin with the intercept's.

    `kept` are the encoded columns in use, and `expansions` turn some of them into several.
    `conversion` takes coefficients of the columns to coefficients of the names.
    """

    names: Sequence[str]
    spreads: Floats
    kept: Sequence[int]
    expansions: Sequence[Callable[[Floats], Floats] | None]
    conversion: Floats | None = None

    @classmethod
    def of(cls, rows: Rows, degree: int = 1, centred: bool = False) -> "DesignMatrix":
        """Powers are fitted in a stable basis and reported raw, or else `centred` throughout."""
        names, spreads, kept, start = [_("(intercept)")], [1.0], list[int](), 0
        expansions: list[Callable[[Floats], Floats] | None] = []
        bases: list[PolynomialBasis | None] = []
        _check_size(rows, degree)
        for predictor in rows.named_predictors:
            if predictor.levels is not None:
                others = predictor.levels[1:]
                kept += range(start + 1, start + predictor.width)
                names += [f"{predictor.name}: {level}" for level in others]
                spreads += [1.0] * len(others)
                expansions += [None] * len(others)
                bases += [None] * len(others)
            elif degree:
                x, name, centre = rows.x[:, start], predictor.name, 0.0
                basis = PolynomialBasis.of(x, degree) if degree > 1 and not centred else None
                if degree > 1 and centred:
                    centre = round_centre(x)
                    name = f"({name} {'−' if centre >= 0 else '+'} {abs(centre):.12g})"
                powers = partial(_powers, centre=centre, degree=degree)
                kept.append(start)
                names += [power_name(name, power) for power in range(1, degree + 1)]
                with np.errstate(over="ignore", invalid="ignore"):
                    spreads += powers(x[:: len(x) // 10_000 + 1]).std(axis=0).tolist()
                expansions.append(None if degree == 1 else basis.columns if basis else powers)
                bases.append(basis)
            start += predictor.width
        conversion = to_raw_powers(bases) if any(bases) else None
        return cls(names, np.array(spreads), kept, expansions, conversion)

    def columns(self, x: Floats) -> Floats:
        if not any(self.expansions):
            return x if len(self.kept) == x.shape[1] else x[:, self.kept]
        pairs = zip(self.kept, self.expansions, strict=True)
        return np.column_stack([expand(x[:, k]) if expand else x[:, k] for k, expand in pairs])


def _powers(x: Floats, centre: float, degree: int) -> Floats:
    return np.vander(x - centre, degree + 1, increasing=True)[:, 1:]


def round_centre(x: Floats) -> float:
    """Near the mean, yet short enough to write in a term's name."""
    return round(float(x.mean()), 1 - math.floor(math.log10(float(np.ptp(x)) or 1)))


def _check_size(rows: Rows, degree: int) -> None:
    count = sum(degree if p.levels is None else p.width - 1 for p in rows.named_predictors)
    most = min(MOST_TERMS, _MOST_CELLS // len(rows))
    if count > most:
        message = _("This model would have {count:,} terms, and at most {most:,} can be fitted.")
        raise InputError(message.format(count=count, most=most), "features")
