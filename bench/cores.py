"""Keeps each core busy with one job at a time."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")


def available() -> list[int]:
    return sorted(os.sched_getaffinity(0))


def work_through(
    hands: Sequence[Sequence[Job]], cores: Sequence[int], work: Callable[[Job], object]
) -> None:
    """Does each hand of jobs on its core. A core that runs out takes from the longest hand.

    What a job starts inherits its core. After a failure or an interruption no further job starts.
    """
    waiting = [list(hand) for hand in hands]
    lock = threading.Lock()

    def take(hand: list[Job]) -> Job | None:
        with lock:
            source = hand or max(waiting, key=len)
            return source.pop(0) if source else None

    def drop_all() -> None:
        with lock:
            for hand in waiting:
                hand.clear()

    def serve(hand: list[Job], core: int) -> None:
        os.sched_setaffinity(0, {core})
        try:
            while (job := take(hand)) is not None:
                work(job)
        finally:
            drop_all()

    with ThreadPoolExecutor(len(cores)) as pool:
        try:
            list(pool.map(serve, waiting, cores))
        finally:
            drop_all()


def share_out(jobs: Sequence[Job], cores: Sequence[int], work: Callable[[Job], object]) -> None:
    """For jobs that may run on any core."""
    work_through([jobs[first :: len(cores)] for first in range(len(cores))], cores, work)
