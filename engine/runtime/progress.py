"""How long work reports to whoever runs it. Every yield is a point of cancellation."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

from learnscope.engine.results.result import Result

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """With a `total` of 0 the end is unknown, and `about` says what is going on."""

    done: int
    total: int
    about: str = ""

    def text(self) -> str:
        return self.about or f"{self.done:,} / {self.total:,}"


Task: TypeAlias = Generator[Progress, None, T]
"""Part of a study: it yields progress and returns its value, so call it with `yield from`."""

LazyResult = Callable[[], Result]
"""A result that is only built if someone looks at it. A study's last draft is its answer."""

Run = Iterator[Progress | LazyResult]


def run_to_end(stage: Generator[Any, None, T]) -> T:
    """Run a stage to its end."""
    while True:
        try:
            next(stage)
        except StopIteration as end:
            return end.value


def as_task(work: Callable[[], T]) -> Task[T]:
    """Work with no steps of its own, as a stage."""
    yield Progress(0, 1)
    return work()


def shown_by(
    steps: Generator[Any, None, T], show: Callable[[Any], Result] | None, after: int = 0
) -> Generator[Any, None, T]:
    """Make drafts of the looks that some work yields besides its progress.

    The first few, up to `after`, are dropped, as are all if `show` is None.
    """
    while True:
        try:
            step = next(steps)
        except StopIteration as end:
            return end.value
        if isinstance(step, Progress):
            yield step
        elif show and (after := after - 1) < 0:
            yield partial(lambda look: show(look()), step)


def as_subtask(steps: Generator[Any, None, T], progress: Progress) -> Task[T]:
    """Run part of a larger job, whose `progress` stands in for its own."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value
        yield progress


def final_result(run: Iterable[Progress | LazyResult]) -> Task[Result]:
    """Run a study as one stage, building only its last draft."""
    for step in run:
        if isinstance(step, Progress):
            yield step
        else:
            lazy_result = step
    return lazy_result()


def blocks(total: int, size: int) -> Iterator[slice]:
    size = max(size, 1)
    return (slice(start, min(start + size, total)) for start in range(0, total, size))
