"""Shares jobs out among workers that each own a game, with a thread for each worker."""

import queue
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from typing import Protocol, TypeVar


class Interruptible(Protocol):
    def interrupt(self) -> None:
        """End the present job soon. This is called from another thread."""


Worker = TypeVar("Worker", bound=Interruptible)
Job = TypeVar("Job")
Result = TypeVar("Result")


def share_out(
    workers: Sequence[Worker], do: Callable[[Worker, Job], Result], jobs: Iterable[Job]
) -> Generator[Result, None, None]:
    """Yield each result as it comes. Closing the generator interrupts the workers."""
    free = queue.SimpleQueue[Worker]()

    def do_with_a_free_worker(job: Job) -> Result:
        worker = free.get()
        try:
            return do(worker, job)
        finally:
            free.put(worker)

    with ExitStack() as stack:
        threads = stack.enter_context(ThreadPoolExecutor(len(workers)))
        for worker in workers:
            free.put(worker)
            stack.callback(worker.interrupt)
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)
        # No list keeps the futures, so a result leaves memory once the caller has stored it.
        for future in as_completed(threads.submit(do_with_a_free_worker, job) for job in jobs):
            yield future.result()
