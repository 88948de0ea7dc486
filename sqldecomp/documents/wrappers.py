"""The words with which pairs wrap a value."""

from collections.abc import Collection
from itertools import product

from sqldecomp.model.paths import OWN_VALUE

_OWNERS = [
    "".join(both) for both in product(["tag", "parameter", "attribute", "property"], ["", "_"])
]


def _spelled(*words: str) -> frozenset[str]:
    """Add each word as an XML attribute, and the last after what it belongs to: `TagKey`."""
    owned = [owner + words[-1] for owner in _OWNERS]
    return frozenset(map("".join, product(["", "@"], [*words, *owned])))


KEY_FIELDS = _spelled("k", "name", "key")
_PLAIN_FIELDS = _spelled("v", "val", "values", "value") | {OWN_VALUE}
_TYPE_FIELDS = _spelled("datatype", "data_type", "xsi:type", "type")
_TYPE_WORDS = {
    "string": "string",
    "number": "int integer long float double decimal number",
    "boolean": "bool boolean",
}
SLOTS = {
    spelling.format(word): type
    for type, words in _TYPE_WORDS.items()
    for word in words.split()
    for spelling in ("{}value", "{}_value", "value{}", "value_{}")
}
"""In lower case, each with the JSON type that it stands for."""
VALUE_FIELDS = _PLAIN_FIELDS.union(SLOTS)


def key_field_among(fields: Collection[str]) -> str | None:
    """Find the key of a pair, if these fields are just a key, a value and at most a type."""
    others = [name for name in fields if name.lower() not in VALUE_FIELDS]
    keys = [name for name in others if name.lower() not in _TYPE_FIELDS]
    is_pair = len(keys) == 1 and len(others) < len(fields) and keys[0].lower() in KEY_FIELDS
    return keys[0] if is_pair else None
