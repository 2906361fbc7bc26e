"""What a study is. Each one is a tab in the window and a name for `learnscope run`."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar

from engine.data.plane import Source
from engine.fields import Place, Seed
from engine.i18n import N_
from engine.progress import Run
from engine.settings import Changes, Settings

SeedSetting = Annotated[
    int,
    Seed(
        N_("Seed"),
        0,
        2**31 - 1,
        whole=True,
        help=N_("The same seed gives the same random draws."),
        place=Place.FOOT,
    ),
]


@dataclass(frozen=True)
class Offer:
    """What a control offers just now, where that depends on other settings or on the data."""

    span: tuple[float, float] | None = None
    options: Mapping[str, str] | None = None
    hidden: bool = False


HIDDEN = Offer(hidden=True)


class Study(Settings, ABC):
    """An experiment's settings. Every study has a `view` among them."""

    uses_data: ClassVar[bool] = True

    view: str = ""

    @abstractmethod
    def run(self, data: Source) -> Run:
        """Yield progress and ever better drafts. The last depends on the settings alone."""

    def offers(self, data: Source) -> Mapping[str, Offer]:
        """Offers by dotted key. The window calls this for every change, so keep it quick."""
        return {}

    def follow(self, data: Source, changed: Collection[str]) -> Changes:
        """Further changes that keep the settings sensible. What the user set always wins."""
        return {}
