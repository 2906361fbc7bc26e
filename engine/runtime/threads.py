"""The threads: one pool for independent work, and stand-ins for work that cannot be interrupted.

Results never depend on which thread works them out. A stand-in may wait for the pool, but work on
the pool does all its parts itself, so there is no deadlock.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from itertools import count
from typing import Any, Generic, TypeVar

from learnscope.engine.runtime.progress import Progress, Task, as_subtask

S = TypeVar("S")
T = TypeVar("T")

_POLL_SECONDS = 0.02
# Work that ends within this time never meets the pool. It is also the length of a trial there.
_TRIAL_SECONDS = 0.05
_TRIALS_AT_A_STRETCH = 20
# Handing a stage to another thread takes about a fifth of this.
_LEAST_POOLED_SECONDS = 0.0004
# Work that gains less is mostly Python, and its threads would keep the window from Python's lock.
_WORTHWHILE = 0.85
_MOST_CELLS_AT_ONCE = 50_000_000
# A stopped run may keep its stand-in busy for a while, and the next should not wait for that.
_STAND_INS = 3

_this_thread = threading.local()
_unfinished: set[Future[Any]] = set()


def thread_count() -> int:
    """All cores, unless LEARNSCOPE_THREADS says otherwise."""
    wanted = os.environ.get("LEARNSCOPE_THREADS", "")
    return int(wanted) if wanted.isdecimal() and int(wanted) else os.cpu_count() or 1


@cache
def _executor(role: str, size: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(size, role, lambda: setattr(_this_thread, "role", role))


def _role() -> str:
    return getattr(_this_thread, "role", "")


def _submit(role: str, size: int, work: Callable[[], T]) -> Future[T]:
    future = _executor(role, size).submit(work)
    _unfinished.add(future)
    future.add_done_callback(_unfinished.discard)
    return future


def awaited(future: Future[T], progress: Progress) -> Task[T]:
    while not wait([future], _POLL_SECONDS).done:
        yield progress
    return future.result()


def is_working() -> bool:
    return any(not future.done() for future in _unfinished.copy())


def wait_until_idle() -> None:
    """Wait for whatever stopped runs have left under way."""
    while running := [future for future in _unfinished.copy() if not future.done()]:
        wait(running, _POLL_SECONDS)


def run_in_background(steps: Generator[S, None, T]) -> Generator[S | Progress, None, T]:
    """The same steps, taken by a stand-in, so that they can be stopped in the midst of a long one.

    The step that is under way then runs to its end, unseen.
    """
    if _role():
        return (yield from steps)

    def advance() -> tuple[list[S], StopIteration | None]:
        taken, deadline = list[S](), time.perf_counter() + _POLL_SECONDS / 2
        try:
            # Anything but progress is worth seeing at once.
            while len(taken) < 2 or isinstance(taken[-2], Progress):
                taken.append(next(steps))
                if time.perf_counter() > deadline:
                    break
        except StopIteration as end:
            return taken, end.with_traceback(None)
        return taken, None

    progress, end = Progress(0, 1), None
    while not end:
        future = _submit("stand-in", _STAND_INS, advance)
        try:
            taken, end = yield from awaited(future, progress)
        finally:
            future.cancel()
        yield from taken
        progress = next((step for step in taken[::-1] if isinstance(step, Progress)), progress)
    return end.value


def parallel_map(stages: Iterable[Task[T]], total: int, cells: int = 1) -> Iterator[Task[T]]:
    """The `total` stages, some worked ahead on other cores. Run each before taking the next.

    Each reports its place among them as its progress, and holds about `cells` numbers.
    Threads slow down work that is mostly Python, which only a trial can tell. So the work begins
    alone, tries the pool, and keeps for a stretch to whichever got through more.
    """
    numbered = zip(stages, (Progress(done, total) for done in count()), strict=False)
    ahead = min(thread_count(), _MOST_CELLS_AT_ONCE // cells)
    if ahead < 2 or _role() == "pool":
        yield from (as_subtask(*each) for each in numbered)
        return
    while alone := (yield from _for_a_while(numbered, 0, _TRIAL_SECONDS)):
        pooled = alone
        if alone > _LEAST_POOLED_SECONDS:
            pooled = yield from _for_a_while(numbered, ahead, _TRIAL_SECONDS)
        stretch = _TRIALS_AT_A_STRETCH * max(alone, _TRIAL_SECONDS)
        yield from _for_a_while(numbered, ahead if pooled < _WORTHWHILE * alone else 0, stretch)


def _for_a_while(
    stages: Iterator[tuple[Task[T], Progress]], ahead: int, seconds: float
) -> Generator[Task[T], None, float]:
    """Returns the seconds for each stage, or 0 if there were none left."""
    start, done, tasks = time.perf_counter(), 0, deque[_Task[T]]()
    try:
        for stage, progress in stages:
            done += 1
            if not ahead:
                yield as_subtask(stage, progress)
            else:
                tasks.append(_Task(stage, progress))
                if len(tasks) > ahead:
                    yield tasks.popleft().value()
            # Whole rounds leave no core idle at the end.
            if time.perf_counter() - start > seconds and done % (ahead or 1) == 0:
                break
        while tasks:
            yield tasks.popleft().value()
    finally:
        for task in tasks:
            task.is_dropped = True
    return done and (time.perf_counter() - start) / done


class _Task(Generic[T]):
    """A stage that runs on the pool to its end, or to its next yield once it is dropped."""

    def __init__(self, stage: Task[T], progress: Progress) -> None:
        self.is_dropped, self._progress = False, progress
        self._future = _submit("pool", thread_count(), lambda: self._run(stage))

    def _run(self, stage: Task[T]) -> Any:
        try:
            while not self.is_dropped:
                next(stage)
        except StopIteration as end:
            return end.value

    def value(self) -> Task[T]:
        try:
            yield self._progress
            return (yield from awaited(self._future, self._progress))
        finally:
            self.is_dropped = True


def parallel_list(stages: Iterable[Task[T]], total: int, cells: int = 1) -> Task[list[T]]:
    """The values of stages that are shared out."""
    values = []
    for stage in parallel_map(stages, total, cells):
        values.append((yield from stage))
    return values
