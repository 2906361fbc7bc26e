"""One pool of threads for independent tasks. Results never depend on the number of threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from functools import cache, partial
from itertools import count, islice
from typing import Any, TypeVar

from learnscope.engine.runtime.progress import Progress, Task, as_subtask
from learnscope.engine.runtime.stopwatch import on_same_stopwatch

T = TypeVar("T")

_POLL_SECONDS = 0.02
# A smaller task is mostly Python, so two of them would only take turns at the interpreter's lock.
_FEWEST_PARALLEL_CELLS = 5_000
_MOST_CELLS_AT_ONCE = 50_000_000
# A stopped run may leave long fits on the pool, and the next should not wait for those.
_MOST_RUNS_AT_ONCE = 3

_this_thread = threading.local()
_unfinished: set[Future[Any]] = set()


def thread_count() -> int:
    """All cores, unless LEARNSCOPE_THREADS says otherwise."""
    wanted = os.environ.get("LEARNSCOPE_THREADS", "")
    return int(wanted) if wanted.isdecimal() and int(wanted) else os.cpu_count() or 1


def parallel_map(
    tasks: Iterable[Task[T]], total: int, cells: int | None = None, first_alone: bool = True
) -> Iterator[Task[T]]:
    """The `total` tasks in order, some run ahead on other cores. Finish each before the next.

    `cells` is about how many numbers one task works on. Small tasks stay on the calling thread,
    and huge ones run fewer at a time. Without `cells`, a task counts as large.
    Each task reports its place among the others as its progress.

    With `first_alone`, nothing is run ahead until the first task is done, since during a drag its
    frame is all that is wanted.
    """
    numbered = zip(tasks, (Progress(done, total) for done in count()), strict=False)
    if (ahead := min(_threads_for(cells), total)) < 2:
        yield from (as_subtask(task, progress) for task, progress in numbered)
        return
    yield from (as_subtask(task, progress) for task, progress in islice(numbered, first_alone))
    pool, cancelled, started = _pool(thread_count()), threading.Event(), deque[Task[T]]()
    cores = threading.Semaphore(ahead)

    def run(task: Task[T]) -> T:
        with cores:
            return _run(task, cancelled)

    try:
        for task, progress in numbered:
            started.append(awaited(submit(pool, on_same_stopwatch(partial(run, task))), progress))
            if len(started) > ahead:
                yield started.popleft()
        while started:
            yield started.popleft()
    finally:
        cancelled.set()


def parallel_list(tasks: Iterable[Task[T]], total: int, cells: int | None = None) -> Task[list[T]]:
    """The values of the tasks, in order. The arguments are those of `parallel_map`."""
    # A result yielded just before is shown here, while the cores are still free to paint it.
    yield Progress(0, total)
    values = []
    for task in parallel_map(tasks, total, cells, first_alone=False):
        values.append((yield from task))
    return values


def awaited(future: Future[T], progress: Progress) -> Task[T]:
    """A task that waits for a future, and yields `progress` meanwhile."""
    while not future.done():
        yield progress
        wait([future], _POLL_SECONDS)
    return future.result()


def run_interruptibly(task: Task[T], on_progress: Callable[[Progress], object] | None = None) -> T:
    """Run a task to its end on another thread, so that Ctrl+C need not wait for a long fit.

    `on_progress` is called on that thread. After Ctrl+C the task ends at its next yield.
    """
    cancelled, executor = threading.Event(), ThreadPoolExecutor(1, "task")
    try:
        future = submit(executor, partial(_run, task, cancelled, on_progress))
        # On Windows, Ctrl+C does not interrupt a wait that has no timeout.
        while not future.done():
            wait([future], _POLL_SECONDS)
        return future.result()
    finally:
        cancelled.set()
        executor.shutdown(wait=False)


def submit(executor: Executor, work: Callable[[], T]) -> Future[T]:
    """`executor.submit`, for work that `is_working` and `wait_until_idle` should know of."""
    future = executor.submit(work)
    _unfinished.add(future)
    future.add_done_callback(_unfinished.discard)
    return future


def is_working() -> bool:
    """Whether any thread is still at work, if only on a run that was stopped."""
    return any(not future.done() for future in _unfinished.copy())


def wait_until_idle() -> None:
    """Wait for whatever stopped runs have left under way."""
    while is_working():
        wait(_unfinished.copy(), _POLL_SECONDS)


def _threads_for(cells: int | None) -> int:
    # A task on the pool does its own subtasks, since waiting for the pool could deadlock.
    if getattr(_this_thread, "is_in_pool", False):
        return 1
    if cells is None:
        return thread_count()
    if cells < _FEWEST_PARALLEL_CELLS:
        return 1
    return min(thread_count(), _MOST_CELLS_AT_ONCE // cells)


@cache
def _pool(cores: int) -> Executor:
    size = _MOST_RUNS_AT_ONCE * (cores + 1)
    return ThreadPoolExecutor(size, "pool", lambda: setattr(_this_thread, "is_in_pool", True))


def _run(
    task: Task[T],
    cancelled: threading.Event,
    on_progress: Callable[[Progress], object] | None = None,
) -> T:
    """The task's value. Once `cancelled` is set, it ends at its next yield."""
    while not cancelled.is_set():
        try:
            progress = next(task)
        except StopIteration as end:
            return end.value
        if on_progress:
            on_progress(progress)
    raise CancelledError
