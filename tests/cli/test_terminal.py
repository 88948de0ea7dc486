"""How the program behaves in a terminal: width, colour, help, completion and the next step."""

import os
import pty
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from rich.cells import cell_len

from sqldecomp.cli.main import COMMANDS
from tests.support import SAMPLE
from tests.support.cli import TREEGROW
from tests.support.tables import create_pets

STYLE = re.compile(r"\x1b\[[\d;?]*[a-zA-Z]")


def in_terminal(*args, **settings):
    ours, theirs = pty.openpty()
    env = {**os.environ, "COLUMNS": "80", "TERM": "xterm-256color", "NO_COLOR": "", **settings}
    command = [sys.executable, "-m", "sqldecomp", *map(str, args)]
    output = b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=env) as process:
        os.close(theirs)
        with suppress(OSError):  # Linux ends a terminal's output with an error.
            while chunk := os.read(ours, 4096):
                output += chunk
    os.close(ours)
    assert process.returncode == 0, output
    return output.decode()


@pytest.mark.slow
def test_a_terminal_gets_80_columns_and_colour_unless_it_is_refused():
    coloured = in_terminal("split", SAMPLE)
    assert "36m" in coloured
    *lines, hint = STYLE.sub("", coloured).splitlines()
    assert max(map(cell_len, lines)) <= 80
    assert hint.startswith("Next: sqldecomp split")
    assert not re.search(r"[\[;]3\dm", in_terminal("split", SAMPLE, NO_COLOR="1"))


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example_and_fits(cli, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "80")
    text = cli(command, "--help").ok().out
    assert f"\n    sqldecomp {command} " in text
    assert max(map(len, text.splitlines())) <= 80


def test_the_version(cli):
    assert re.fullmatch(r"sqldecomp \d+\.\d+\S*\n", cli("--version").ok().out)


@pytest.mark.parametrize(("typed", "offered"), [("spl", "split"), ("split --me", "--method")])
@pytest.mark.slow
def test_completion(typed, offered):
    words = {"COMP_WORDS": f"sqldecomp {typed}", "COMP_CWORD": str(len(typed.split()))}
    env = {**os.environ, **words, "_SQLDECOMP_COMPLETE": "complete_bash"}
    done = subprocess.run([sys.executable, "-m", "sqldecomp"], env=env, capture_output=True)
    assert offered in done.stdout.decode().split()


def test_the_next_commands_run_and_overwrite_nothing(cli):
    Path("tree.json").write_text("mine")
    words = ["split", SAMPLE, *TREEGROW, "--where", "country <> 'US'"]
    for _ in range(2):
        hint = cli(*words).ok().err.splitlines()[-1]
        words = shlex.split(hint.removeprefix("Next: sqldecomp "))
    cli(*words).ok()
    assert Path("tree.json").read_text() == "mine"
    assert "<html" in Path("tree_2.html").read_text(encoding="utf-8")


def test_the_next_command_keeps_a_condition_that_looks_like_a_secret(cli):
    Path("t.csv").write_text("order_key,x\n" + "5,a\n" * 9)
    assert (
        "order_key=5" in cli("split", "t.csv", "--where", "order_key=5").ok().err.splitlines()[-1]
    )


def test_the_next_command_holds_no_password(postgres, cli):
    create_pets(postgres)
    hint = cli("split", postgres.source).ok().err.splitlines()[-1]
    assert hint.startswith("Next:")
    assert postgres.server.password not in hint
