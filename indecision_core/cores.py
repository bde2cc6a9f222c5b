"""Work on a large file uses every core, since numpy lets other threads run while it sorts, gathers and adds."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

FEWEST_ROWS = 200_000  # with fewer, starting threads costs more than it saves


def all_of[T](jobs: Sequence[Callable[[], T]], rows: float) -> list[T]:
    """Do some jobs that do not wait for each other, and that take so many rows between them."""
    if rows < FEWEST_ROWS:
        return [job() for job in jobs]
    with ThreadPoolExecutor(os.process_cpu_count()) as threads:
        return [started.result() for started in [threads.submit(job) for job in jobs]]
