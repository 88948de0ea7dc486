"""Running the command line, in this process or in its own."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass

from sqldecomp.cli.main import main

TREEGROW = ("--method", "treegrow")
PATIENCE = 30  # seconds before a test gives up instead of hanging


@dataclass
class Result:
    code: int
    out: str
    err: str

    def ok(self):
        assert self.code == 0, self.err
        return self

    def json(self):
        return json.loads(self.ok().out)

    def assert_error(self, code, *words):
        """The command failed with `code` and with one line, on stderr, that holds `words`."""
        assert (self.code, self.out) == (code, ""), self.err
        assert len(self.err.splitlines()) == 1, self.err
        assert "Traceback" not in self.err
        for word in words:
            assert word.lower() in self.err.lower()


def run_in_process(capture, *args):
    capture.readouterr()
    code = main([str(arg) for arg in args])
    return Result(code, *capture.readouterr())


def command_after(setup, *args):
    """The command line of `python -m sqldecomp`, in a process that first runs `setup`.

    `preexec_fn` would fork the tests' process, which Spark's gRPC threads may not survive.
    """
    then = "os.execv(sys.executable, [sys.executable, '-m', 'sqldecomp', *sys.argv[1:]])"
    return [sys.executable, "-S", "-c", f"import os, sys\n{setup}\n{then}", *map(str, args)]


@contextmanager
def started(*args):
    """Start `python -m sqldecomp`, and see to it that it does not outlive the block."""
    # A background job ignores SIGINT and one under nohup SIGHUP, and children inherit that.
    heed = "from signal import *; signal(SIGINT, SIG_DFL); signal(SIGHUP, SIG_DFL)"
    with subprocess.Popen(
        command_after(heed, *args),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process):
    out, err = process.communicate(timeout=PATIENCE)
    return Result(process.returncode, out, err)


def run_in_subprocess(*args):
    with started(*args) as process:
        return finish(process)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
