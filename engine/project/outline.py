"""The report that the user is putting together, as the project keeps it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Generic, Protocol, Self, TypeVar

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.project.page import Page

MOST_ITEMS = 200
ITEM_KINDS = {
    "text": N_("Text"),
    "summary": N_("Data and honest estimate"),
    "values": N_("Numbers"),
    "plot": N_("Figure"),
    "table": N_("Table"),
}


class _State(Protocol):
    """A `Project`, which imports this module and so cannot be named in it."""

    @property
    def pins(self) -> Mapping[str, Self]: ...

    def runs_as(self, other: Self) -> bool: ...


State = TypeVar("State", bound=_State)


@dataclass(frozen=True)
class ReportItem(Generic[State]):
    """The user's own `text`, or a part of the result of `state`, with `text` as its title.

    `state` has the settings and the data as they were when the item was added, so the item shows
    the same whatever happens to the tabs. `key` names its plot or table. `warnings` are those that
    depend on more than `state` holds, such as that a tuned model's score is flattered.
    """

    kind: str
    text: str
    key: str = ""
    state: State | None = None
    warnings: tuple[str, ...] = ()
    page: Page = field(default_factory=Page)
    """A plot's edits."""


@dataclass(frozen=True)
class Outline(Generic[State]):
    """A report's heading, and its items in order."""

    title: str = ""
    author: str = ""
    remarks: str = ""
    items: tuple[ReportItem[State], ...] = ()

    def __post_init__(self) -> None:
        if len(self.items) > MOST_ITEMS:
            raise InputError(_("A report can have {most} items.").format(most=MOST_ITEMS))

    def adding(self, *items: ReportItem[State]) -> Self:
        return replace(self, items=(*self.items, *items))

    def with_page(self, shown: State, key: str, page: Page) -> Self:
        """With new edits for the items that show this very plot of that project's tab."""
        items = (
            replace(item, page=page)
            if (item.kind, item.key) == ("plot", key) and item.state and item.state.runs_as(shown)
            else item
            for item in self.items
        )
        return replace(self, items=tuple(items))

    def states(self) -> Iterator[State]:
        """Every earlier project that the items hold, with their pins."""
        for item in self.items:
            if item.state:
                yield from (item.state, *item.state.pins.values())
