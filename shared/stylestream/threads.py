"""Work spread over threads, with its results in order."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")
_AHEAD_PER_THREAD = 4


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Generator[Result, None, None]:
    """As `map`. Only a few items are taken ahead, so memory does not grow with their number."""
    blas = threadpool_limits(1, "blas")  # NumPy's own threads would spin on the cores of ours
    pool = ThreadPoolExecutor(threads)
    waiting: deque[Future[Result]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            while waiting and (len(waiting) > threads * _AHEAD_PER_THREAD or waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        blas.restore_original_limits()


def gathered(items: Iterable[Item], most: int, seconds: float) -> Iterator[list[Item]]:
    """In lists, each of which ends with the first item that finds it full or old."""
    some, since = list[Item](), time.monotonic()
    for item in items:
        some.append(item)
        if len(some) >= most or time.monotonic() - since >= seconds:
            yield some
            some, since = [], time.monotonic()
    if some:
        yield some


def one_thread() -> Any:
    """For small matrices: threads of BLAS gain nothing there, and crawl when the cores are busy."""
    return threadpool_limits(1)


def give_way() -> None:
    """This thread, and those that it starts, get the cores only when others do not want them."""
    if sys.platform == "linux":  # elsewhere a priority is the whole process's
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
