"""Spread tasks over processes, so that a task that kills its process fails alone."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from typing import Any, TypeAlias

import loky  # type: ignore[import-untyped]

from ...support.interrupts import raising_interrupts
from ...support.progress import report
from .guard import end_with

Outcomes: TypeAlias = Generator[tuple[Any, Any], None, None]
"""Each task with its result, or with the exception that took its place, as they finish."""

_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "RAYON")
_MOST_SUBMITTED = 2048


def on_local_cores(
    work: Callable[[Any], Any], tasks: Sequence[Any], workers: int | None
) -> Outcomes:
    """Work in ``workers`` new processes: by default one for each core, and with 0 in this one."""
    if workers == 0 or not tasks:
        yield from ((task, work(task)) for task in tasks)
        return
    cores = loky.cpu_count()
    workers = min(workers or cores, len(tasks))
    threads = {f"{name}_NUM_THREADS": str(max(cores // workers, 1)) for name in _THREAD_VARIABLES}
    waiting, pools = deque(tasks), list[Any]()
    running: dict[Future[Any], tuple[Any, Any]] = {}

    def start(pool: Any = None) -> None:
        # A death breaks a whole pool, so each worker has its own. Loky's processes are fresh
        # interpreters: they inherit no locked threads, and do not run the user's script again.
        if pool is None:
            pool = loky.ProcessPoolExecutor(
                1, initializer=end_with, initargs=(os.getpid(),), env=threads
            )
            pools.append(pool)
        try:
            future = pool.submit(work, waiting[0])
        except BrokenExecutor:  # its process died, on the last task or since
            pools.remove(pool)
            pool.shutdown()
            start()
        else:
            running[future] = waiting.popleft(), pool

    try:
        with raising_interrupts():  # this process only waits, so it has time to tidy up
            for _ in range(workers):
                start()
            while running:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    task, pool = running.pop(future)
                    yield task, future.exception() or future.result()
                    if waiting:
                        start(pool)
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)


def on_executor(work: Callable[[Any], Any], tasks: Sequence[Any], executor: Executor) -> Outcomes:
    """Work on the caller's executor, which is left running. If it breaks, go on locally."""
    waiting = dict(enumerate(tasks))
    order = iter(range(len(tasks)))
    running: dict[Future[Any], int] = {}
    try:
        while waiting:
            for index in itertools.islice(order, _MOST_SUBMITTED - len(running)):
                running[executor.submit(work, tasks[index])] = index
            done = wait(running, timeout=1, return_when=FIRST_COMPLETED).done
            # A future that was cancelled while it waited never counts as done.
            for future in done or [future for future in running if future.cancelled()]:
                if future.cancelled():
                    raise RuntimeError("the executor was shut down; run the sweep again to resume")
                error = future.exception()
                if isinstance(error, BrokenExecutor | KeyboardInterrupt):
                    raise error
                yield waiting.pop(running.pop(future)), error or future.result()
    except BrokenExecutor:  # it fails all its tasks, and cannot say which one was to blame
        report("the executor broke; going on with the local cores")
        yield from on_local_cores(work, list(waiting.values()), None)
    finally:
        for future in running:
            future.cancel()
