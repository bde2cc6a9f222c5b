"""Work on a large file uses every core, since numpy lets other threads run while it sorts, gathers and adds."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

FEWEST_ROWS = 40_000  # to a job; with fewer, threads spend more time waiting for each other than they save


def all_of[T](jobs: Sequence[Callable[[], T]], rows: float) -> list[T]:
    """Do some jobs that do not wait for each other, and that take so many rows between them."""
    if rows < FEWEST_ROWS * len(jobs):
        return [job() for job in jobs]
    with ThreadPoolExecutor(os.process_cpu_count()) as threads:
        return [started.result() for started in [threads.submit(job) for job in jobs]]
