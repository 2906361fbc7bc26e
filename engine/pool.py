"""The one pool of threads for independent work."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def threads() -> int:
    """All cores, unless LEARNSCOPE_THREADS says otherwise. Results never depend on it."""
    wanted = os.environ.get("LEARNSCOPE_THREADS", "")
    return int(wanted) if wanted.isdecimal() and int(wanted) else os.cpu_count() or 1


@cache
def _pool(size: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(size, "learnscope")


def in_order(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, but a few items ahead on other cores. `work` must not use the pool itself."""
    if (size := threads()) == 1:
        yield from map(work, items)
        return
    running: deque[Future[R]] = deque()
    try:
        for item in items:
            running.append(_pool(size).submit(work, item))
            if len(running) > size:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()
