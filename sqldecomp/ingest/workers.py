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
from contextlib import ExitStack, suppress
from typing import Any, Protocol, TypeVar

from sqldecomp.ingest.finding.datafile import DataFile, reading

Result = TypeVar("Result")
GROUP_BYTES = 2_000_000
"""So much takes longer to read than a worker takes to start."""
_PACKING = 8


class Reading(Protocol[Result]):
    def read(self, files: Sequence[DataFile]) -> None: ...

    def job(self, files: Sequence[DataFile]) -> Callable[[], Result]:
        """Return what a worker runs to read files ahead of their turn. It must pickle."""

    def take(self, result: Result) -> bool:
        """Add a job's result, unless reading its files now would give another."""


def read_all(reading: Reading[Result], files: Sequence[DataFile], cores: int) -> None:
    """Read a group of files here while workers read the next ones, and so on.

    A group whose result is not taken is read here, which also raises its error in its turn.
    """
    groups = list(_groups(files))
    with ExitStack() as stack:
        workers = [_Worker(stack) for _ in range(min(cores, len(groups)) - 1)]
        while groups:
            here, *ahead = groups[: len(workers) + 1]
            for worker, group in zip(workers, ahead, strict=False):
                worker.send(reading.job(group))
            reading.read(here)
            del groups[0]
            for result in [worker.receive() for worker in workers[: len(ahead)]]:
                if result is None or not reading.take(result):
                    break
                del groups[0]


def _groups(files: Sequence[DataFile]) -> Iterator[Sequence[DataFile]]:
    members = Counter(file.path for file in files)
    start = size = 0
    for end, file in enumerate(files, 1):
        with reading(file):
            stored = file.span[1] if file.span else file.path.stat().st_size // members[file.path]
        size += stored * (_PACKING if file.packed else 1)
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

    def send(self, job: Callable[[], object]) -> None:
        with suppress(OSError):
            pickle.dump(job, self._jobs)
            self._jobs.flush()

    def receive(self) -> Any:
        """Return the job's result, or None if the job failed, which ends the worker."""
        with suppress(EOFError, pickle.UnpicklingError):
            return pickle.load(self._results)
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
