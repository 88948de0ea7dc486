"""Reading files on all cores, with the result of reading them one after another.

multiprocessing would either fork DuckDB's threads or run the caller's script once more.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import islice
from queue import SimpleQueue
from typing import Protocol, TypeVar, cast

from sqldecomp.ingest.finding.datafile import DataFile, reading

Result = TypeVar("Result")
GROUP_BYTES = 2_000_000
"""So much takes longer to read than a worker takes to start."""
_UNPACKED = 8
"""About how many times its size a compressed file holds."""


class Readable(Protocol[Result]):
    def read(self, files: Sequence[DataFile]) -> None: ...

    def job(self, files: Sequence[DataFile]) -> Callable[[], Result]:
        """Return what a worker runs to read files ahead of their turn. It must pickle."""

    def take(self, result: Result) -> bool:
        """Add a job's result, unless reading its files now would give another."""


def read_all(reader: Readable[Result], files: Sequence[DataFile], cores: int) -> None:
    """Read the first group of files here, and have workers read the later ones ahead.

    A group whose result is not taken is read here, which also raises its error in its turn.
    """
    groups = list(_groups(files))
    if cores < 2 or len(groups) < 2:
        reader.read(files)
        return
    count = min(cores, len(groups) - 1)
    idle: SimpleQueue[_Worker] = SimpleQueue()
    ahead: deque[Future[Result | None]] = deque()
    first, later = groups[0], iter(groups[1:])

    def run(job: Callable[[], Result]) -> Result | None:
        worker = idle.get()
        try:
            return worker.run(job)
        finally:
            idle.put(worker)

    def send_ahead() -> None:
        # One more job than workers, so that none waits for a slower one.
        for group in islice(later, count + 1 - len(ahead)):
            ahead.append(threads.submit(run, reader.job(group)))

    with ThreadPoolExecutor(count) as threads, ExitStack() as stack:
        for _ in range(count):
            idle.put(_Worker(stack))
        send_ahead()
        reader.read(first)
        for group in groups[1:]:
            send_ahead()
            result = ahead.popleft().result()
            if result is None or not reader.take(result):
                reader.read(group)


def _groups(files: Sequence[DataFile]) -> Iterator[Sequence[DataFile]]:
    """Yield files that follow each other, enough for a worker."""
    members = Counter(file.path for file in files)
    start = size = 0
    for end, file in enumerate(files, 1):
        with reading(file):
            share = file.path.stat().st_size // members[file.path]
        size += file.piece.size if file.piece else share * (_UNPACKED if file.packed else 1)
        if size >= GROUP_BYTES or end == len(files):
            yield files[start:end]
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
