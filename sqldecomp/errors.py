"""The errors that users see: one line, with the cause and the fix, and never a secret."""

import difflib
import errno
import re
import sys
import traceback
from collections.abc import Collection, Iterable
from pathlib import Path

from sqldecomp.prose import listing

INTERRUPTED = 130
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
SECRET_KEY = r"[\w.-]*(?:password|passwd|pwd|token|secret|key|credential|passphrase)[\w.-]*"
# Greedy up to the last "@", since people paste passwords with "@" and "/" in them.
_URL_PASSWORD = re.compile(r"(://[^:/\s]*:|[^:/\s]:(?![/\s])(?=\S*@)).*(@)")
_SECRET_SETTING = re.compile(rf"(?i)((?:^|[\s?&;'\"(]){SECRET_KEY}=)('[^']*'|[^\s&]+)")
_WEB_URL = re.compile(r"(?i)(https?://)([^/?#\s]*@)?([^?#\s]*)((?:[?#]|[^?#]*\?[\w-]+=)\S*)?")


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """Mask the given secrets, and whatever stands where a URL or a DSN has one."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", text)
    text = _WEB_URL.sub(_without_signature, text)
    return _SECRET_SETTING.sub(r"\1***", _URL_PASSWORD.sub(r"\1***\2", text))


def _without_signature(url: re.Match[str]) -> str:
    """Mask a token that stands for the user, all of the query, and settings in the path."""
    scheme, user, rest, query = url.groups()
    rest = re.sub(r"(?<=[/;])[^/;=]*=[^/]*", "***", rest)
    return f"{scheme}{'***@' if user else ''}{rest}{'?***' if query else ''}"


class Error(Exception):
    """The base of every error that sqldecomp raises on purpose."""

    exit_code = 4
    """Also that of any unexpected error. Never 1, which says that a check failed."""

    def __init__(self, message: str) -> None:
        super().__init__(redact(" ".join(message.split("\n"))))


class InputError(Error):
    """Bad usage or bad input."""

    exit_code = 2


class NoRowsError(InputError):
    """The table, or its part in scope, is empty."""


class TooLongError(InputError):
    """A statement is past its engine's limit on length, and was not sent."""


class DatabaseError(Error):
    """The database could not be reached, or it failed."""

    exit_code = 3


class UnsteadyError(DatabaseError):
    """Counts do not add up."""


class TimedOutError(DatabaseError):
    """A statement ran past --timeout."""


class RejectedError(DatabaseError):
    """The database found a statement invalid: its syntax, a name or a type."""


class DeniedError(DatabaseError):
    """The role lacks a right, or a setting forbids the statement."""


class PassingError(DatabaseError):
    """The service had a fault of its own, and the same statement may well succeed."""


class LockedError(DatabaseError):
    """Another session held a lock for longer than we wait."""


class DiskFullError(Error):
    """There was no room to write. It is no DatabaseError, which readers blame on their input."""

    exit_code = 3


def crash_report(error: BaseException) -> str:
    """Give an unexpected error's traceback, without secrets, and say whose fault it is."""
    lines = "".join(traceback.format_exception(error)).splitlines()
    advice = "error: sqldecomp failed unexpectedly; please report it, with the lines above"
    return "\n".join([*map(redact, lines), advice])


def disk_full(cause: str) -> DiskFullError:
    return DiskFullError(f"the disk is full ({cause}); free some space there, and run again")


def missing_extra(what: str, extra: str) -> InputError:
    # Each of these tools leaves a file in the environments that it made.
    install = "pip install"
    if Path(sys.prefix, "pipx_metadata.json").exists():
        install = "pipx install --force"
    elif Path(sys.prefix, "uv-receipt.toml").exists():
        install = "uv tool install"
    return InputError(f"{what} is missing; in sqldecomp's folder, run: {install} '.[{extra}]'")


def unsteady() -> UnsteadyError:
    return UnsteadyError(
        "the rows changed between two statements, so the counts do not add up; if the table is "
        "being loaded, count a closed period with --where or --learn-where, such as "
        "\"loaded_at < '2025-06-01'\"; otherwise remove anything random from the view or the SQL"
    )


class UnknownNameError(InputError):
    """An option names what is not there."""


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    by_folded = {option.casefold(): str(option) for option in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    if nearest:
        return UnknownNameError(f"no {what} {name!r}; did you mean {by_folded[nearest[0]]!r}?")
    if not by_folded:
        return UnknownNameError(f"no {what} {name!r}; there are none")
    return UnknownNameError(f"no {what} {name!r}; choose from {listing(by_folded.values())}")


def refuse_unknown_options(given: Iterable[str], known: Collection[str]) -> None:
    """Check the keywords that a function takes as `**options`, since Python does not."""
    for name in given:
        if name not in known:
            raise unknown("option", name, known)
