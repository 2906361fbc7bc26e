"""The steps that Undo takes back, within a bound on the memory that they hold."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from learnscope.engine.core.memory import size_of
from learnscope.engine.project.project import Project
from learnscope.engine.runtime import cache

MOST_STEPS = 500
MOST_BYTES = 512 * 2**20


@dataclass(frozen=True)
class _Step:
    before: Project
    after: Project
    gesture: int | None

    @cached_property
    def nbytes(self) -> int:
        """The memory held only for undo. Summed over the steps, a shared column counts once."""
        return _bytes_dropped(self.before, self.after)


class History:
    """An undo stack of projects. It drops the oldest steps beyond a count or a size in bytes.

    The newest step always stays. `restore` is called with the project to go back or forward to.
    """

    def __init__(self, restore: Callable[[Project], None]) -> None:
        self._restore = restore
        self._done: deque[_Step] = deque()
        self._undone: list[_Step] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def record(self, before: Project, after: Project, gesture: int | None = None) -> None:
        """Changes that belong to one gesture, such as a drag, make one step."""
        self._drop_undone()
        if gesture is not None and self._done and self._done[-1].gesture == gesture:
            cache.note_dropped(_bytes_dropped(before, after))
            before = self._done.pop().before
        self._done.append(_Step(before, after, gesture))
        held = sum(step.nbytes for step in self._done)
        while len(self._done) > MOST_STEPS or (held > MOST_BYTES and len(self._done) > 1):
            oldest = self._done.popleft()
            held -= oldest.nbytes
            cache.note_dropped(oldest.nbytes)

    def undo(self) -> None:
        if self._done:
            self._undone.append(step := self._done.pop())
            self._restore(step.before)

    def redo(self) -> None:
        if self._undone:
            self._done.append(step := self._undone.pop())
            self._restore(step.after)

    def clear(self) -> None:
        self._drop_undone()
        while self._done:
            cache.note_dropped(self._done.pop().nbytes)

    def _drop_undone(self) -> None:
        while self._undone:
            step = self._undone.pop()
            cache.note_dropped(_bytes_dropped(step.after, step.before))


def _bytes_dropped(old: Project, new: Project) -> int:
    """The size of the data that the old project holds and the new one does not."""
    if old.sources is new.sources and old.pins is new.pins:
        return 0
    return size_of((old.sources, old.pins), shared_with=(new.sources, new.pins))
