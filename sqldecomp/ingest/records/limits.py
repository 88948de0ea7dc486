"""The limits on a file of records, and the errors past them. docs/records.md states each."""

MAX_DEPTH = 200
MAX_COLUMNS = 1500
"""PostgreSQL allows 1,600 in a table."""
KEPT_PATHS = 300
"""Of records that would pass that limit. A split of so many takes seconds."""
MAX_PATHS = 100_000
"""The rarer ones are not told apart."""
MAX_RECORD_MB = 32
MAX_RECORD = MAX_RECORD_MB << 20
MAX_ENTITIES = 5000
CHUNK = 1 << 20


class Refusal(Exception):
    """What is wrong at the reader's place in a file. The reader adds the line."""

    line: int | None = None


def too_deep() -> Refusal:
    return Refusal(f"it is nested over {MAX_DEPTH} levels deep; flatten it first")


def too_large() -> Refusal:
    return Refusal(
        f"a record or a value is over {MAX_RECORD_MB} MB; name smaller records with --record"
    )


def undecodable(error: UnicodeDecodeError, lines_before: int) -> Refusal:
    refusal = Refusal(f"it is not valid {error.encoding}; save it as UTF-8")
    refusal.line = lines_before + error.object[: error.start].count(b"\n") + 1
    return refusal
