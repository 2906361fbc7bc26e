"""How long work reports to whoever runs it. Every yield is a point of cancellation."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from engine.results import Result

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """With a `total` of 0 the end is unknown, and `about` says what is going on."""

    done: int
    total: int
    about: str = ""

    def text(self) -> str:
        return self.about or f"{self.done:,} / {self.total:,}"


Stage: TypeAlias = Generator[Progress, None, T]
"""Part of a study: it yields progress and returns its value, so call it with `yield from`."""

Draft = Callable[[], Result]
"""A result that is only built if someone looks at it. A study's last draft is its answer."""

Run = Iterator[Progress | Draft]


def finish(stage: Generator[Any, None, T]) -> T:
    """Run a stage to its end."""
    while True:
        try:
            next(stage)
        except StopIteration as end:
            return end.value


def at_once(work: Callable[[], T]) -> Stage[T]:
    """Work with no steps of its own, as a stage."""
    yield Progress(0, 1)
    return work()


def answer(run: Iterable[Progress | Draft]) -> Stage[Result]:
    """Run a study as one stage, building only its last draft."""
    for step in run:
        if isinstance(step, Progress):
            yield step
        else:
            draft = step
    return draft()


def blocks(total: int, size: int) -> Iterator[slice]:
    size = max(size, 1)
    return (slice(start, min(start + size, total)) for start in range(0, total, size))
