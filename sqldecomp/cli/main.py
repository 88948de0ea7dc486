"""The program: its commands, and how each way of ending becomes an exit code."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from sqldecomp.cli import console
from sqldecomp.errors import NO_ROOM, Error, InputError, disk_full

INTERRUPTED = 130
COMMANDS = (
    "split",
    "show",
    "report",
    "profile",
    "cluster",
    "compare",
    "sql",
    "views",
    "dbt",
    "check",
    "update",
    "edit",
    "diff",
    "load",
)


def program(wanted: str = "") -> typer.Typer:
    """All commands, or only the wanted one, which starts faster."""
    app = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_program)
    for name in [wanted] if wanted in COMMANDS else COMMANDS:
        app.command()(getattr(import_module(f"sqldecomp.cli.commands.{name}"), name))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        console.write(f"sqldecomp {version('sqldecomp')}\n")
        raise typer.Exit


def _program(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Split a table that holds several kinds of rows into segments, inside your database."""


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    try:
        code = program(arguments[0])(
            arguments, prog_name="sqldecomp", standalone_mode=False, obj=arguments
        )
    except typer.TyperException as error:
        cause = error.format_message().rstrip(".")
        return _fail(InputError(cause if cause.endswith("?") else f"{cause}; see --help"))
    except Error as error:
        return _fail(error)
    except OSError as error:
        if error.errno in NO_ROOM:
            return _fail(disk_full(f"{error.filename or 'a temporary file'}: {error.strerror}"))
        return _fail(InputError(f"{error.filename or 'input or output failed'}: {error.strerror}"))
    except KeyboardInterrupt:
        code = INTERRUPTED
    if code == INTERRUPTED:
        console.say("Interrupted.")
    return int(code or 0)


def _fail(error: Error) -> int:
    console.say(f"error: {error}", "red", wrap=False)
    return error.exit_code
