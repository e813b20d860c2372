"""Spread work over processes, with results in order and bounded memory."""

import atexit
import gc
import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from itertools import islice
from typing import Any, TypeVar

from mlexam.errors import MlexamError

Context = TypeVar("Context")
Task = TypeVar("Task")
Result = TypeVar("Result")

_QUEUED_PER_JOB = 3
_HELD_PER_JOB = 12
# Windows cannot wait on more processes than this.
_MAX_JOBS = 61

_worker_context: Callable[[], Any]


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_garbage_seldom() -> None:
    """Only for processes that are mlexam's own. At Python's usual rate, collecting takes a tenth of the time."""
    gc.set_threshold(100_000, 10, 100)
    # Python's last collection, of everything, would keep the user waiting for a second.
    atexit.register(gc.freeze)


def in_parallel(work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int) -> Iterator[Result]:
    """`map`, on `jobs` processes. The others start afresh on every system, so `work` and tasks must be picklable."""
    return map(work, tasks) if jobs <= 1 else _shared(work, work, tasks, jobs, object)


def in_parallel_with(
    context: Context,
    remake: Callable[[], Context],
    work: Callable[[Context, Task], Result],
    tasks: Iterable[Task],
    jobs: int,
    batch_size: int,
) -> Iterator[Result]:
    """`work(context, task)` for each task. Templates cannot be pickled, so each other process calls `remake` once."""
    if jobs <= 1:
        return (work(context, task) for task in tasks)

    def here(batch: list[Task]) -> list[Result]:
        return [work(context, task) for task in batch]

    remaining = iter(tasks)
    batches = iter(lambda: list(islice(remaining, batch_size)), [])
    return (result for batch in _shared(here, partial(_work_batch, work), batches, jobs, remake) for result in batch)


def _work_batch(work: Callable[[Any, Task], Result], batch: list[Task]) -> list[Result]:
    return [work(_worker_context(), task) for task in batch]


def _shared(
    here: Callable[[Task], Result],
    elsewhere: Callable[[Task], Result],
    tasks: Iterable[Task],
    jobs: int,
    remake: Callable[[], Any],
) -> Iterator[Result]:
    """This process is one of the `jobs`: it takes a task whenever the others have enough, as while they start."""
    jobs = min(jobs, _MAX_JOBS)
    pending: deque[Future[Result]] = deque()
    pool = ProcessPoolExecutor(jobs - 1, multiprocessing.get_context("spawn"), _start_worker, (remake,))
    try:
        for task in tasks:
            if sum(not future.done() for future in pending) < _QUEUED_PER_JOB * (jobs - 1):
                pending.append(pool.submit(elsewhere, task))
            else:
                pending.append(_done_now(here, task))
            while pending and (pending[0].done() or len(pending) > _HELD_PER_JOB * jobs):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool as error:
        raise MlexamError(
            "a worker process stopped. Run again with one job (--jobs 1). "
            "A script that uses several jobs needs `if __name__ == '__main__':` around its work."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _done_now(work: Callable[[Task], Result], task: Task) -> Future[Result]:
    future: Future[Result] = Future()
    try:
        future.set_result(work(task))
    except Exception as error:  # Raised in its turn, so that any number of jobs reports the same fault.
        future.set_exception(error)
    return future


def _start_worker(remake: Callable[[], Any]) -> None:
    global _worker_context
    _worker_context = cache(remake)
    collect_garbage_seldom()
    threading.Thread(target=end_with_parent, daemon=True).start()


def end_with_parent() -> None:
    """A worker must not go on writing after its run was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
