"""Spread work over processes, with results in order and bounded memory."""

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

_worker_context: Callable[[], Any]


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_garbage_seldom() -> None:
    """Only for processes that are mlexam's own. At Python's usual rate, collecting takes a tenth of the time."""
    gc.set_threshold(100_000, 10, 100)


def in_parallel(work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int) -> Iterator[Result]:
    """`map`, on `jobs` processes. These start afresh on every system, so `work` and the tasks must be picklable."""
    return map(work, tasks) if jobs <= 1 else _in_pool(work, tasks, jobs, object)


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
    remaining = iter(tasks)
    batches = iter(lambda: list(islice(remaining, batch_size)), [])
    return (result for batch in _in_pool(partial(_work_batch, work), batches, jobs, remake) for result in batch)


def _work_batch(work: Callable[[Any, Task], Result], batch: list[Task]) -> list[Result]:
    return [work(_worker_context(), task) for task in batch]


def _in_pool(
    work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int, remake: Callable[[], Any]
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker, (remake,))
    try:
        for task in tasks:
            pending.append(pool.submit(work, task))
            if len(pending) > 4 * jobs:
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


def _start_worker(remake: Callable[[], Any]) -> None:
    global _worker_context
    _worker_context = cache(remake)
    collect_garbage_seldom()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker must not go on writing after its run was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
