"""The steps that Undo takes back, within a bound on the memory that they hold."""

import sys
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, is_dataclass
from functools import cached_property

import numpy as np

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
        """What is kept for Undo's sake. Summed over the steps, a shared column counts once."""
        return _bytes_dropped(self.before, self.after)


class History:
    """The oldest steps go when there are too many, or too large. The last step always stays."""

    def __init__(self, restore: Callable[[Project], None]) -> None:
        self._restore = restore
        self._done: deque[_Step] = deque()
        self._undone: list[_Step] = []
        self._bytes_released = 0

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
            before = self._done.pop().before
        self._done.append(_Step(before, after, gesture))
        held = sum(step.nbytes for step in self._done)
        while len(self._done) > MOST_STEPS or (held > MOST_BYTES and len(self._done) > 1):
            oldest = self._done.popleft()
            held -= oldest.nbytes
            self._release(oldest.nbytes)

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
            self._release(self._done.pop().nbytes)

    def _drop_undone(self) -> None:
        while self._undone:
            step = self._undone.pop()
            self._release(_bytes_dropped(step.after, step.before))

    def _release(self, nbytes: int) -> None:
        """The cache's keys hold tables too, and would keep these alive without counting them."""
        self._bytes_released += nbytes
        if self._bytes_released > MOST_BYTES // 8:
            self._bytes_released = 0
            cache.clear()


def _bytes_dropped(old: Project, new: Project) -> int:
    """The size of the data that the old project holds and the new one does not."""
    if old.sources is new.sources and old.pins is new.pins:
        return 0
    seen: dict[int, object] = {}
    _unseen_bytes([new.sources, new.pins], seen)
    return _unseen_bytes([old.sources, old.pins], seen)


def _unseen_bytes(values: Iterable[object], seen: dict[int, object]) -> int:
    """Of all that the values reach, cached properties included. It is added to `seen`."""
    total = 0
    for value in values:
        if id(value) not in seen:
            seen[id(value)] = value
            total += sys.getsizeof(value) + _unseen_bytes(_parts(value), seen)
    return total


def _parts(value: object) -> list[object]:
    if isinstance(value, np.ndarray):
        # A view's size leaves out the memory that it borrows.
        return [value.base]
    if isinstance(value, dict):
        return [*value.values()]
    if isinstance(value, tuple | list):
        # A column may have a level for every row: too many to visit, and edits share them.
        return [] if value and isinstance(value[0], str) else [*value]
    return [*vars(value).values()] if is_dataclass(value) else []
