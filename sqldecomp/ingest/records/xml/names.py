"""XML names as steps of a path. A prefix is each file's own choice, so no step depends on one."""

import re
from collections import defaultdict
from collections.abc import Set
from functools import lru_cache

from sqldecomp.ingest.records.xml.parser import SEPARATOR
from sqldecomp.model.names import digest

_INSTANCE = "http://www.w3.org/2001/XMLSchema-instance"
_USUAL = {_INSTANCE: "xsi", "http://www.w3.org/XML/1998/namespace": "xml"}
_NO_DATA = ("nil", "schemaLocation", "noNamespaceSchemaLocation")
_FILLER = re.compile(r"https?|urn|www|com|org|net|gov|ns|xsd|xml|xmlns|schemas?|elements|v|")


@lru_cache(4096)
def split(name: str) -> tuple[str, str, str]:
    """Return the namespace, the local name, and the name as the file wrote it."""
    if SEPARATOR not in name:
        return "", name, name
    namespace, local, *prefix = name.split(SEPARATOR)
    return namespace, local, ":".join([*prefix, local])


class Namespaces:
    """The label of each namespace in one file."""

    def __init__(self) -> None:
        self._labels: dict[str, str] = {}
        self._declared: defaultdict[str, set[str]] = defaultdict(set)

    def declare(self, namespace: str) -> None:
        self._declared[_telling_word(namespace)].add(namespace)

    def element(self, name: str, parent: str) -> str:
        """Return the local name, with a label only where the namespace is not its parent's."""
        namespace, local, _ = split(name)
        if namespace in ("", split(parent)[0]):
            return local
        return f"{self._label(namespace)}:{local}"

    def attribute(self, name: str) -> str | None:
        """Return its step, or None if it speaks to a validator: nil just means empty."""
        namespace, local, _ = split(name)
        if namespace == _INSTANCE and local in _NO_DATA:
            return None
        return f"@{self._label(namespace)}:{local}" if namespace else f"@{local}"

    def _label(self, namespace: str) -> str:
        if namespace not in self._labels:
            self.declare(namespace)
            word = _telling_word(namespace)
            # Each rival gets a digest. If the first to be used kept the word, another file's
            # order would put the other one's values into its columns.
            rivalled = namespace not in _USUAL and self._declared[word] - {namespace}
            self._labels[namespace] = f"{word}-{digest(namespace)}" if rivalled else word
        return self._labels[namespace]


def have_own_labels(namespaces: Set[str]) -> bool:
    """Tell that no label depends on which of these namespaces is used first."""
    return len({*map(_telling_word, namespaces)}) == len(namespaces)


@lru_cache
def _telling_word(namespace: str) -> str:
    """Take the last word but for the version, so that next year's schema gives the same names."""
    words = (word.strip("0123456789-_") for word in re.split(r"[^\w-]+", namespace))
    telling = [word for word in words if not _FILLER.fullmatch(word.lower())]
    return _USUAL.get(namespace) or (telling or ["ns"])[-1]
