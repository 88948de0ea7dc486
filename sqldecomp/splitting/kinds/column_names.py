"""What a column's name suggests: that it names a kind, or that it points to an entity."""

import re
from collections.abc import Iterable

from sqldecomp.model import paths
from sqldecomp.model.columns import Column
from sqldecomp.model.names import name_words
from sqldecomp.model.personal.kind_names import is_named_for_kinds
from sqldecomp.model.values import NUMBERS, Value

_TYPE_WORDS = frozenset({"type", "kind", "discriminator"})
_ROW_WORDS = frozenset({"event", "record", "entity", "resource", "object", "row", "message", "msg"})
_KIND_WORDS = _TYPE_WORDS | {"event", "category", "action", "operation"}
_LABEL_WORDS = frozenset({"name", "id", "code", "cd", "key", "label"})
_REFERENCE_WORDS = frozenset({"id", "ids", "uid", "uuid", "guid", "fk", "ref", "reference"})
# An engine that folds names to one case leaves `eventtype`.
_RUN_TOGETHER = re.compile(rf"({'|'.join(sorted(_ROW_WORDS))})(type|kind|name)")
_SERIAL = re.compile(r"[A-Za-z]{1,4}[ #/_-]?\d{5,}")


def _words(column: Column) -> list[str]:
    """List the words of the last two steps: `type.name` names a kind, and `owner.id` an entity."""
    return name_words(" ".join(paths.last_steps(column)[-2:]))


def _subject(column: Column) -> list[str]:
    words = [part for word in _words(column) for part in _RUN_TOGETHER.split(word) if part]
    return words[:-1] if words[1:] and words[-1] in _LABEL_WORDS else words


def suggests_kinds(column: Column) -> bool:
    """Whether it is named like a kind of something, as `device_type` is."""
    if column.name == paths.OWN_NAME or is_named_for_kinds(column):
        return True
    return not _KIND_WORDS.isdisjoint(_subject(column)[-1:])


def declares_kinds(column: Column) -> bool:
    """Whether it is named like the kind of the row itself, as `event_type` is."""
    about_rows = (_TYPE_WORDS | _ROW_WORDS).issuperset(_subject(column))
    return suggests_kinds(column) and (about_rows or column.name == paths.OWN_NAME)


def is_reference(column: Column) -> bool:
    """Whether its values stand for entities, each of which predicts its own attributes."""
    *_, before, last = "", "", *_words(column)
    # Windows numbers its types of events in a column called EventID.
    numbers_events = before == "event" and column.type in NUMBERS
    is_type = before in (*_TYPE_WORDS, "category") or numbers_events or is_named_for_kinds(column)
    return "serial" in _words(column) or (last in _REFERENCE_WORDS and not is_type)


def are_serials(column: Column, values: Iterable[Value]) -> bool:
    """Whether the values are numbered like P070247, whatever the column is called."""
    matches = [bool(_SERIAL.fullmatch(value.text)) for value in values]
    return 2 * sum(matches) > len(matches) and not declares_kinds(column)
