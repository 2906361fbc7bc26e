"""The processor time that a task takes, on its own thread and on any that it shares work with."""

import threading
import time
from collections.abc import Callable, Generator
from functools import partial
from typing import TypeVar

S = TypeVar("S")
T = TypeVar("T")

_this_thread = threading.local()


def timed(task: Generator[S, None, T]) -> Generator[S, None, tuple[T, float]]:
    """A task's value and its processor seconds. Waiting, and other work meanwhile, do not count."""
    laps: list[float] = []
    while True:
        try:
            step = _lap(laps, partial(next, task))
        except StopIteration as end:
            return end.value, sum(laps)
        yield step


def on_same_stopwatch(work: Callable[[], T]) -> Callable[[], T]:
    """Work for another thread, whose time counts for the task that is being timed on this one."""
    laps = getattr(_this_thread, "laps", None)
    return work if laps is None else partial(_lap, laps, work)


def _lap(laps: list[float], work: Callable[[], T]) -> T:
    outer, _this_thread.laps = getattr(_this_thread, "laps", None), laps
    start = time.thread_time()
    try:
        return work()
    finally:
        laps.append(time.thread_time() - start)
        _this_thread.laps = outer
