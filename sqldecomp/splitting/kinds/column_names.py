"""What a column's name suggests: that it names a kind, or that it points to an entity."""

from sqldecomp.model import paths
from sqldecomp.model.columns import Column
from sqldecomp.model.names import name_words

_KIND_WORDS = frozenset(
    {"type", "kind", "event", "class", "category", "action", "verb", "operation", "op", "entity"}
    | {"discriminator", "topic", "metric", "plan", "eventtype", "eventname", "recordtype"}
)
_REFERENCE_WORDS = frozenset(
    {"id", "ids", "uid", "uuid", "guid", "fk", "ref", "reference", "changeset", "sn"}
)


def _words(column: Column) -> list[str]:
    """Those of the path's last two steps: `type.name` names a kind, and `owner.id` an entity."""
    return name_words(" ".join(paths.last_steps(column)[-2:]))


def suggests_kinds(column: Column) -> bool:
    return column.name == paths.OWN_NAME or not _KIND_WORDS.isdisjoint(_words(column))


def is_reference(column: Column) -> bool:
    """Whether its values stand for entities, each of which predicts its own attributes."""
    words = _words(column) or [""]
    points = words[-1] in _REFERENCE_WORDS or "serial" in words
    return points and _KIND_WORDS.difference({"entity"}).isdisjoint(words[-2:])
