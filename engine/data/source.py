"""What all choices of data share."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar, Self

from learnscope.engine.settings.base import Changes, Settings
from learnscope.engine.settings.fields import ControlState

WITHOUT_PREFIX = ("target", "features", "positive", "exposure")


def project_key(name: str) -> str:
    """How a project addresses a source's setting."""
    return name if name in WITHOUT_PREFIX else f"data.{name}" if name else "data"


class Source(Settings):
    """The settings of one choice of data. Its kind, or the file that it came from, names it."""

    has_population: ClassVar[bool] = False
    """Whether fresh samples can be drawn, and the true error is known."""

    if TYPE_CHECKING:

        @property
        def id(self) -> str: ...

        @property
        def title(self) -> str: ...

    def named(self, name: str) -> Self:
        """Under another name, if several sources of its kind can be open at once."""
        return self

    def shape(self) -> tuple[int, int]:
        """About how many rows and encoded columns it has, found without drawing or encoding it."""
        return 0, 0

    def keys(self) -> list[str]:
        return [project_key(name) for name in self.kinds()]

    def control_states(self) -> Mapping[str, ControlState]:
        return {}

    def corrections(self, changes: Changes) -> Changes:
        """Further changes that keep its settings valid, and meaning what they did, after these."""
        return {}
