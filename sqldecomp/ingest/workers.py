"""Reading files on all cores, with the result of reading them one after another.

multiprocessing would either fork DuckDB's threads or run the caller's script once more.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from queue import SimpleQueue
from typing import TypeVar, cast

from sqldecomp.ingest.finding.datafile import DataFile, reading

Result = TypeVar("Result")
GROUP_BYTES = 2_000_000
"""So much takes longer to read than a worker takes to start."""
_UNPACKED = 8
"""About how many times its size a compressed file holds."""


def read_all(
    read: Callable[[Sequence[DataFile], int], Result], files: Sequence[DataFile], cores: int
) -> list[Result]:
    """Read the files in groups. `read` gets each with its place among them, and must pickle.

    A group at which a worker fails is read here, which raises its error in its turn.
    """
    jobs = [partial(read, files[start:end], start) for start, end in _groups(files)]
    if (count := min(cores, len(jobs))) < 2:
        return [job() for job in jobs]
    idle: SimpleQueue[_Worker] = SimpleQueue()

    def run(job: Callable[[], Result]) -> Result | None:
        worker = idle.get()
        try:
            return worker.run(job)
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(count) as threads, ExitStack() as stack:
        for _ in range(count):
            idle.put(_Worker(stack))
        results = zip(jobs, threads.map(run, jobs), strict=True)
        return [job() if result is None else result for job, result in results]


def _groups(files: Sequence[DataFile]) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each run of files that is enough for a worker."""
    members = Counter(file.path for file in files)
    start = size = 0
    for end, file in enumerate(files, 1):
        with reading(file):
            share = file.path.stat().st_size // members[file.path]
        size += file.piece.size if file.piece else share * (_UNPACKED if file.packed else 1)
        if size >= GROUP_BYTES or end == len(files):
            yield start, end
            start, size = end, 0


class _Worker:
    """A process that runs jobs until the stack closes, or until this process ends."""

    def __init__(self, stack: ExitStack) -> None:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        stack.callback(_end, process)
        assert process.stdin and process.stdout
        self._jobs, self._results = process.stdin, process.stdout

    def run(self, job: Callable[[], Result]) -> Result | None:
        """Return the job's result, or None once a job has failed, which ends the worker."""
        # A pipe that the stack has closed gives a ValueError.
        with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
            pickle.dump(job, self._jobs)
            self._jobs.flush()
            return cast(Result, pickle.load(self._results))
        return None


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()


def _serve() -> None:
    gc.set_threshold(200_000)
    while True:  # Until the input ends, with an EOFError.
        pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
