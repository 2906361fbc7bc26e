"""One bounded cache for expensive pure functions, keyed by their arguments.

An entry counts as the size of its value. Settings and their tables are inputs, which belong to the
caller, so whoever lets go of a table says so with `note_dropped`.
"""

import functools
import threading
from collections.abc import Callable, Generator, Hashable
from typing import Any, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from learnscope.engine.core.memory import size_of
from learnscope.engine.runtime.progress import Task
from learnscope.engine.settings.base import Settings

P = ParamSpec("P")
S = TypeVar("S")
T = TypeVar("T")

_BUDGET = 384 * 2**20
# Counted for every entry, to cover its key and to bound the number of small ones.
_OVERHEAD = 2**16
_MOST_DROPPED = 64 * 2**20
_MOST_PER_OWNER = 4
_MISSING: Any = object()

_store: LRUCache[Any, tuple[Any, int]] = LRUCache(_BUDGET, getsizeof=lambda entry: entry[1])
_lock = threading.Lock()
_dropped_bytes = 0


def _get(key: Any) -> Any:
    with _lock:
        return _store.get(key, (_MISSING,))[0]


def _put(key: Any, value: T) -> T:
    # A value too large for the budget is kept too, since the run that made it will ask again.
    charge = min(_OVERHEAD + size_of(value, skip=(Settings,)), _BUDGET // 3)
    with _lock:
        _store[key] = value, charge
    return value


def get_or_compute(key: Hashable, compute: Callable[[], T]) -> T:
    """The value under `key`, computed if need be. Callers share it, and must not change it."""
    value = _get(key)
    return _put(key, compute()) if value is _MISSING else value


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """Remember a function's values."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        return get_or_compute((function, args, *kwargs.items()), lambda: function(*args, **kwargs))

    return wrapper


def cached_with_owner(function: Callable[P, T]) -> Callable[P, T]:
    """Remember the last few values for as long as the first argument lives, and no longer.

    It suits a short-lived argument such as one fold's rows, which a key would keep alive.
    """
    by_owner: WeakKeyDictionary[Any, LRUCache[Any, T]] = WeakKeyDictionary()

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        key = (args[1:], *kwargs.items())
        with _lock:
            values = by_owner.setdefault(args[0], LRUCache(_MOST_PER_OWNER))
            value: T = values.get(key, _MISSING)
        if value is _MISSING:
            value = function(*args, **kwargs)
            with _lock:
                values[key] = value
        return value

    return wrapper


def cached_task(task: Callable[P, Generator[S, None, T]]) -> Callable[P, Generator[S, None, T]]:
    """Remember the value of a task that ran to its end. After that it yields nothing."""

    @functools.wraps(task)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> Generator[S, None, T]:
        key = (wrapper, args, *kwargs.items())
        value = _get(key)
        return _put(key, (yield from task(*args, **kwargs))) if value is _MISSING else value

    return wrapper


def is_cached(task: Callable[P, Task[T]], *args: P.args, **kwargs: P.kwargs) -> bool:
    """Whether a cached task would return at once."""
    return _get((task, args, *kwargs.items())) is not _MISSING


def note_dropped(nbytes: int) -> None:
    """Report tables that nobody holds any more. Keys would keep them alive, uncounted.

    The cache is emptied each time that they add up to 64 MiB.
    """
    global _dropped_bytes
    _dropped_bytes += nbytes
    if _dropped_bytes > _MOST_DROPPED:
        clear()


def clear() -> None:
    global _dropped_bytes
    with _lock:
        _store.clear()
        _dropped_bytes = 0
