"""One bounded memory for expensive pure functions, keyed by their arguments."""

import functools
import threading
from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from typing import Any, ParamSpec, TypeVar

from cachetools import LRUCache

from engine.progress import Stage
from engine.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")

_BUDGET = 384 * 2**20
# Counted for every entry, to cover its key and to bound the number of small ones.
_OVERHEAD = 2**16
_MISSING: Any = object()


def _bytes(value: Any) -> int:
    if isinstance(value, tuple | list):
        return sum(map(_bytes, value))
    # Settings are inputs, whose tables the project holds anyway.
    if is_dataclass(value) and not isinstance(value, Settings):
        return sum(map(_bytes, vars(value).values()))
    return getattr(value, "nbytes", 0)


_store: LRUCache[Any, Any] = LRUCache(_BUDGET, getsizeof=lambda value: _OVERHEAD + _bytes(value))
_lock = threading.Lock()


def _recall(key: Any) -> Any:
    with _lock:
        return _store.get(key, _MISSING)


def _keep(key: Any, value: T) -> T:
    if _store.getsizeof(value) <= _BUDGET:
        with _lock:
            _store[key] = value
    return value


def remember(key: Hashable, compute: Callable[[], T]) -> T:
    """The value under `key`, computed if need be. Callers share it, and must not change it."""
    value = _recall(key)
    return _keep(key, compute()) if value is _MISSING else value


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """Remember a function's values."""

    @functools.wraps(function)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
        return remember((function, args, *kwargs.items()), lambda: function(*args, **kwargs))

    return remembering


def cached_stage(stage: Callable[P, Stage[T]]) -> Callable[P, Stage[T]]:
    """Remember the value of a stage that ran to its end."""

    @functools.wraps(stage)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> Stage[T]:
        key = (remembering, args, *kwargs.items())
        value = _recall(key)
        return _keep(key, (yield from stage(*args, **kwargs))) if value is _MISSING else value

    return remembering


def holds(stage: Callable[P, Stage[T]], *args: P.args, **kwargs: P.kwargs) -> bool:
    """Whether a cached stage would return at once."""
    return _recall((stage, args, *kwargs.items())) is not _MISSING


def keep(value: T, stage: Callable[P, Stage[T]], *args: P.args, **kwargs: P.kwargs) -> T:
    """Give a cached stage the value that was worked out for it some other way."""
    return _keep((stage, args, *kwargs.items()), value)


def forget() -> None:
    with _lock:
        _store.clear()
