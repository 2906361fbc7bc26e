"""Noisy points around a known function."""

from typing import Annotated, ClassVar

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import errors_within
from learnscope.engine.core.i18n import N_
from learnscope.engine.data.simulated.formula import formula
from learnscope.engine.data.source import Source
from learnscope.engine.settings.fields import Number, Place, Text

_FUNCTIONS = {
    N_("cubic"): "0.15(x-5)^3",
    N_("line"): "3x - 15",
    N_("parabola"): "1.2(x-5)^2",
    N_("sine"): "15 sin(x)",
    N_("step"): "20 step(x-5) - 10",
    N_("kink"): "6|x-5|",
    N_("bump"): "30 exp(-(x-5)^2)",
    N_("chirp"): "15 sin(x^2/5)",
    N_("flat"): "0",
}
FunctionSetting = Annotated[
    str,
    Text(
        N_("True function f(x)"),
        check=formula,
        examples=_FUNCTIONS,
        help=N_("Type it as you would write it, such as 0.15(x-5)^3, or pick one."),
        place=Place.DATA,
    ),
]
NoiseSetting = Annotated[
    float,
    Number(
        N_("Noise σ"),
        0,
        1e9,
        slider=(0, 15),
        help=N_("The standard deviation of y around f(x)."),
        place=Place.DATA,
    ),
]


class NoisyCurve(Source):
    """y = f(x) + ε, where x is uniform from 0 to 10 and ε is N(0, σ²)."""

    id: ClassVar[str] = "curve"
    title: ClassVar[str] = N_("Noisy curve")
    has_population = True
    span: ClassVar[tuple[float, float]] = (0, 10)

    function: FunctionSetting = "sine"
    noise: NoiseSetting = 5.0
    size: Annotated[
        int,
        Number(
            N_("Points"),
            2,
            200_000,
            whole=True,
            slider=(10, 1_000),
            log=True,
            help=N_("How many training points are drawn."),
            place=Place.DATA,
        ),
    ] = 100

    @property
    def predictor_levels(self) -> dict[str, None]:
        return {"x": None}

    def shape(self) -> tuple[int, int]:
        return self.size, 1

    def truth(self, x: Floats) -> Floats:
        """f(x), without noise."""
        with errors_within("data"):
            return formula(self.function)(x)

    def draw(self, count: int, random: np.random.Generator) -> tuple[Floats, Floats]:
        """The x and y of `count` points. A larger sample begins with the smaller one."""
        placing, scattering = random.spawn(2)
        x = placing.uniform(*self.span, count)
        return x, self.truth(x) + self.noise * scattering.standard_normal(count)
