"""The program: its commands, and how each way of ending becomes an exit code."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from sqldecomp.cli import console
from sqldecomp.errors import INTERRUPTED, NO_ROOM, Error, InputError, crash_report, disk_full
from sqldecomp.stopping import comes_from

COMMANDS = (
    "scan",
    "split",
    "show",
    "report",
    "schema",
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
    except SystemExit as ending:
        # Typer exits once it has completed a word, and with 1 after any broken pipe.
        code = _code_after(ending.__context__ or ending) if ending.code else 0
    except BaseException as error:
        code = _code_after(error)
    return int(code or 0)


def _code_after(error: BaseException) -> int:
    """Report an error, and choose its exit code."""
    # An import or a driver may turn Ctrl-C into an error of its own.
    if comes_from(error, KeyboardInterrupt):
        return INTERRUPTED
    if isinstance(error, typer.TyperException):
        cause = error.format_message().rstrip(".")
        return _fail(InputError(cause if cause.endswith("?") else f"{cause}; see --help"))
    if isinstance(error, Error):
        return _fail(error)
    if isinstance(error, OSError):
        if error.errno in NO_ROOM:
            return _fail(disk_full(f"{error.filename or 'a temporary file'}: {error.strerror}"))
        return _fail(InputError(f"{error.filename or 'input or output failed'}: {error.strerror}"))
    print(crash_report(error), file=sys.stderr)
    return Error.exit_code


def _fail(error: Error) -> int:
    console.say(f"error: {error}", "red", wrap=False)
    return error.exit_code
