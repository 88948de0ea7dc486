"""No signal to stop is lost, and no unexpected error exits as a failed check does."""

import subprocess
import sys
from pathlib import Path
from textwrap import dedent, indent

import pytest

from tests.support.cli import PATIENCE, Result

PROGRAM = """
import signal, sys, threading, time, types, weakref
signal.signal(signal.SIGINT, signal.default_int_handler)
def main():
{body}
sys.modules["sqldecomp.cli.main"] = types.SimpleNamespace(main=main)
from sqldecomp.__main__ import run
run()
"""
LOSSES = {
    "in a __del__": "type('Doomed', (), {'__del__': lambda _: signal.raise_signal(STOP)})()",
    "in a weakref's callback": "kept = weakref.ref(set(), lambda _: signal.raise_signal(STOP))",
    "in a library": "try: signal.raise_signal(STOP)\nexcept BaseException: pass",
    "on another thread": "threading.Timer(0.1, signal.raise_signal, [STOP]).start()",
    "in exec, as of a dataclass": "exec('signal.raise_signal(STOP)')",
    "as another error": "try: signal.raise_signal(STOP)\nfinally: raise ImportError",
}


def run_as_main(body):
    Path("program.py").write_text(PROGRAM.format(body=indent(dedent(body), "    ")))
    done = subprocess.run(
        [sys.executable, "-m", "program"], capture_output=True, text=True, timeout=PATIENCE
    )
    return Result(done.returncode, done.stdout, done.stderr)


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.slow
def test_a_signal_that_python_would_lose_stops_the_program(loss, stop):
    done = run_as_main(f"STOP = signal.{stop}\n{LOSSES[loss]}\ntime.sleep(10)\nprint('went on')")
    assert done == Result(130, "", "Interrupted.\n")


@pytest.mark.parametrize(("second", "out"), [("SIGTERM", "clean\n"), ("SIGINT", "")])
def test_only_a_second_ctrl_c_cuts_the_cleaning_up_short(second, out):
    done = run_as_main(f"""
        try:
            signal.raise_signal(signal.SIGINT)
        finally:
            signal.raise_signal(signal.{second})
            time.sleep(0.3)
            print("clean")
    """)
    assert done == Result(130, out, "Interrupted.\n")


def test_a_broken_installation_exits_with_4():
    done = run_as_main("import no_such_module")
    assert done.code == 4
    assert "no_such_module" in done.err


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (AttributeError("postgresql://me:sesame@host/db"), 4),
        (EOFError(), 4),
        (MemoryError(), 4),
        (SystemExit(1), 4),
        (BrokenPipeError(32, "Broken pipe"), 2),
    ],
)
def test_no_unexpected_error_exits_with_1(cli, monkeypatch, error, code):
    def fail(*_):
        raise error

    monkeypatch.setattr("sqldecomp.cli.console.write", fail)
    for name in ("stdout", "stderr"):  # Typer wraps them after a broken pipe.
        monkeypatch.setattr(sys, name, getattr(sys, name))
    done = cli("--version")
    assert done.code == code
    assert done.err.splitlines()[-1].startswith("error: ")
    assert ("Traceback" in done.err) == (code == 4)
    assert "sesame" not in done.err
