"""Where the program starts. Nothing slow is imported until Ctrl-C can be caught."""

import gc
import io
import os
import signal
import sys
import warnings
from typing import TextIO


def run() -> None:
    # Imports and SQL trees make many objects and little garbage, and our matrices are small.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # What a driver says about its own dependencies' future is for programmers.
    warnings.simplefilter("ignore", FutureWarning)
    try:
        _treat_endings_as_ctrl_c()
        sys.stdout, sys.stderr = _outlasting_reader(sys.stdout), _outlasting_reader(sys.stderr)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        from sqldecomp.cli.main import main

        code = main()
        gc.freeze()  # The process is ending, so a last collection would only cost time.
        sys.exit(code)
    except KeyboardInterrupt:
        sys.exit(130)


def _treat_endings_as_ctrl_c() -> None:
    """Make `kill` and a closed terminal cancel the statement and remove temporary files."""
    stopping = False

    def stop(*_: object) -> None:
        nonlocal stopping
        # These often come twice, and the second must not cut the cleaning up short.
        if not stopping:
            stopping = True
            raise KeyboardInterrupt

    for number in signal.Signals:
        # Under nohup, SIGHUP is ignored, and stays so.
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, stop)


def _outlasting_reader(stream: TextIO) -> TextIO:
    """Reopen a standard stream so that a closed pipe changes neither the work nor the exit code."""
    from sqldecomp.files import Sink

    if not isinstance(stream, io.TextIOWrapper) or stream.isatty():
        return stream
    sink = io.BufferedWriter(Sink(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(sink, stream.encoding, stream.errors, line_buffering=True)


if __name__ == "__main__":
    run()
