"""How long work reports to whoever runs it. Every yield is a point of cancellation."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

from learnscope.engine.results.result import Result

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """`done` steps out of `total`. With a `total` of 0 the end is unknown, and `about` is shown."""

    done: int
    total: int
    about: str = ""
    must_finish: bool = False
    """Whether the step that follows, once begun, is waited for even by Stop and by quitting."""

    def text(self) -> str:
        return self.about or f"{self.done:,} / {self.total:,}"


Task: TypeAlias = Generator[Progress, None, T]
"""Work in steps: it yields progress and returns its value, so call it with `yield from`."""

LazyResult = Callable[[], Result]
"""A result that is built only if it is shown. The last that a study yields is its answer."""

Run = Iterator[Progress | LazyResult]
"""What a study's `run` returns. It may yield results at any rate: the worker picks the frames."""


@dataclass(frozen=True)
class Placeholder:
    """A lazy result too rough to be worth a flicker, shown only if a better one is slow to come."""

    build: LazyResult

    def __call__(self) -> Result:
        return self.build()


def run_to_end(task: Generator[Any, None, T]) -> T:
    """The value of a task, run on this thread with its progress ignored."""
    while True:
        try:
            next(task)
        except StopIteration as end:
            return end.value


def as_task(work: Callable[[], T], must_finish: bool = False) -> Task[T]:
    """A function call as a task of one step. Set `must_finish` if it writes a file."""
    yield Progress(0, 1, must_finish=must_finish)
    return work()


def as_subtask(task: Generator[Any, None, T], progress: Progress) -> Task[T]:
    """Run part of a larger task, and report that one's `progress` at every step."""
    while True:
        try:
            next(task)
        except StopIteration as end:
            return end.value
        yield progress


def shown_by(
    steps: Generator[Any, None, T],
    show: Callable[[Any], Any] | None,
    as_placeholders: bool = False,
) -> Generator[Any, None, T]:
    """Run a computation that yields progress and lazy partial values, and show those as results.

    `show` turns a partial value into a Result, or into a part of a larger one.
    With None, only the progress is passed on.
    """
    while True:
        try:
            step = next(steps)
        except StopIteration as end:
            return end.value
        if isinstance(step, Progress):
            yield step
        elif show:
            result = partial(lambda partial_value: show(partial_value()), step)
            yield Placeholder(result) if as_placeholders else result


def final_result(run: Iterable[Progress | LazyResult]) -> Task[Result]:
    """A study's run as a task, which builds only the last result."""
    for step in run:
        if isinstance(step, Progress):
            yield step
        else:
            lazy_result = step
    return lazy_result()


def blocks(total: int, size: int) -> Iterator[slice]:
    """Consecutive slices of at most `size` that cover `range(total)`."""
    size = max(size, 1)
    return (slice(start, min(start + size, total)) for start in range(0, total, size))
