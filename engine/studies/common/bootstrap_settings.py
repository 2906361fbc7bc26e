"""The settings that the views of the bootstrap share."""

from typing import Annotated, Any

from learnscope.engine.core.i18n import N_, _
from learnscope.engine.settings.fields import Number, Place, Playhead, Text

MOST_SAMPLES = 100_000
USUAL_SAMPLES, FEWER_SAMPLES = 1_000, 200
"""An interval needs more than a standard error does. Slow work starts with the fewer."""
MANY_ROWS = 20_000


class StatisticText(Text):
    """An expression that sums up a table's columns. The run checks it."""

    def parse(self, raw: Any) -> str:
        return "" if raw is None else super().parse(raw)

    def accepts(self) -> str:
        return _("a statistic, such as median(x)")


SamplesSetting = Annotated[
    int,
    Number(
        N_("Samples"),
        1,
        MOST_SAMPLES,
        whole=True,
        slider=(10, 10_000),
        log=True,
        help=N_("How many bootstrap samples are drawn."),
        place=Place.METHOD,
    ),
]
ShownSetting = Annotated[
    int,
    Playhead(
        N_("Resamples shown"),
        0,
        MOST_SAMPLES,
        whole=True,
        next_label=N_("Next resample"),
        help=N_("Use only the first so many resamples. 0 uses them all."),
        place=Place.TOOLBAR,
    ),
]
LevelSetting = Annotated[
    float,
    Number(
        N_("Level of intervals"),
        0.01,
        0.9999,
        slider=(0.5, 0.99),
        help=N_("The confidence of every band and interval."),
    ),
]
