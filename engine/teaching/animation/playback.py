"""The formats of an animation, and its pace."""

from typing import Annotated

from learnscope.engine.core.i18n import N_
from learnscope.engine.settings.base import Settings
from learnscope.engine.settings.fields import Number

ANIMATION_FORMATS = {"gif": "GIF", "html": "HTML"}
_FASTEST_USUAL_RATE = 10
_USUAL_SECONDS = 8


class Playback(Settings):
    """How an animation plays."""

    rate: Annotated[
        float | None,
        Number(
            N_("Frames a second"),
            0.1,
            50,
            optional=N_("auto"),
            help=N_("By default from 1 to 10, so that an animation takes about 8 seconds."),
        ),
    ] = None

    def milliseconds(self, frames: int) -> int:
        """How long each frame shows. A GIF counts in hundredths of a second."""
        rate = self.rate or min(max(frames / _USUAL_SECONDS, 1), _FASTEST_USUAL_RATE)
        return 10 * round(100 / rate)
