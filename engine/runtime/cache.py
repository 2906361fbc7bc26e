"""One bounded memory for expensive pure functions, keyed by their arguments."""

import functools
import threading
from collections.abc import Callable, Generator, Hashable
from dataclasses import is_dataclass
from types import FunctionType
from typing import Any, ParamSpec, TypeVar

from cachetools import LRUCache

from learnscope.engine.runtime.progress import Task
from learnscope.engine.settings.base import Settings

P = ParamSpec("P")
S = TypeVar("S")
T = TypeVar("T")

_BUDGET = 384 * 2**20
# Counted for every entry, to cover its key and to bound the number of small ones.
_OVERHEAD = 2**16
_SAMPLED = 8
_MISSING: Any = object()


def _bytes(value: Any) -> int:
    """Roughly. What builds more as it is used has an `nbytes` that allows for that."""
    if hasattr(value, "nbytes"):
        return value.nbytes
    if isinstance(value, tuple | list):
        sample = value[:: len(value) // _SAMPLED + 1]
        return (8 * len(sample) + sum(map(_bytes, sample))) * len(value) // max(len(sample), 1)
    if isinstance(value, FunctionType):
        return sum(_bytes(cell.cell_contents) for cell in value.__closure__ or ())
    # Settings are inputs, whose tables the project holds anyway.
    if is_dataclass(value) and not isinstance(value, Settings):
        return sum(map(_bytes, [*vars(value).values()]))
    return 0


_store: LRUCache[Any, tuple[Any, int]] = LRUCache(_BUDGET, getsizeof=lambda entry: entry[1])
_lock = threading.Lock()


def _recall(key: Any) -> Any:
    with _lock:
        return _store.get(key, (_MISSING,))[0]


def _keep(key: Any, value: T) -> T:
    # A value too large for the budget is kept too, since the run that made it will ask again.
    charge = min(_OVERHEAD + _bytes(value), _BUDGET // 3)
    with _lock:
        _store[key] = value, charge
    return value


def get_or_compute(key: Hashable, compute: Callable[[], T]) -> T:
    """The value under `key`, computed if need be. Callers share it, and must not change it."""
    value = _recall(key)
    return _keep(key, compute()) if value is _MISSING else value


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """Remember a function's values."""

    @functools.wraps(function)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
        return get_or_compute((function, args, *kwargs.items()), lambda: function(*args, **kwargs))

    return remembering


def cached_task(stage: Callable[P, Generator[S, None, T]]) -> Callable[P, Generator[S, None, T]]:
    """Remember the value of a stage that ran to its end. After that it yields nothing."""

    @functools.wraps(stage)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> Generator[S, None, T]:
        key = (remembering, args, *kwargs.items())
        value = _recall(key)
        return _keep(key, (yield from stage(*args, **kwargs))) if value is _MISSING else value

    return remembering


def is_cached(stage: Callable[P, Task[T]], *args: P.args, **kwargs: P.kwargs) -> bool:
    """Whether a cached stage would return at once."""
    return _recall((stage, args, *kwargs.items())) is not _MISSING


def clear() -> None:
    with _lock:
        _store.clear()
