"""A path's cells in a few flat buffers, which are quick to store and to hand to DuckDB."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import compress
from operator import itemgetter
from typing import NamedTuple, cast

from sqldecomp.ingest.finding.datafile import DataFile

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_GLANCE = 200
"""So many texts show whether a path has equal ones."""


class Packed(NamedTuple):
    """What some records have at one path. The rows in `valued` are in order."""

    rows: "array[int]"
    """For each occurrence, the record that it is in."""
    valued: "array[int]"
    """The same for those that have a value."""
    texts: bytes
    """Their values, as `joined` gives them."""
    mentions: "array[int]"
    """Records that have the path even if it does not occur, as with JSON's null and []."""

    def occurrences(self) -> list[tuple[int, str | None]]:
        """List the row and the value of each."""
        bare = Counter(self.rows) - Counter(self.valued)
        texts = self.texts.decode().split("\0")
        return [*zip(self.valued, texts, strict=False), *((row, None) for row in bare.elements())]


class Stored(NamedTuple):
    """Records that follow each other."""

    first: int
    """The row of the first."""
    records: int
    places: list[tuple[DataFile, range]]
    """Their files, and their positions there."""
    wholes: bytes
    cells: dict[int, Packed]
    """By the path's number."""


def merged(parts: Sequence[Stored]) -> Stored:
    if len(parts) == 1:
        return parts[0]
    rows: dict[int, tuple[array[int], array[int], array[int]]] = {}
    texts: defaultdict[int, list[bytes]] = defaultdict(list)
    records = 0
    for part in parts:
        shift = (records - part.first).__add__
        for number, cells in part.cells.items():
            if number not in rows:
                rows[number] = array("q"), array("q"), array("q")
            for own, more in zip(
                rows[number], (cells.rows, cells.valued, cells.mentions), strict=True
            ):
                own.extend(map(shift, more))
            texts[number].append(cells.texts)
        records += part.records
    found = {
        number: Packed(every, valued, b"".join(texts[number]), mentions)
        for number, (every, valued, mentions) in rows.items()
    }
    places = [place for part in parts for place in part.places]
    return Stored(0, records, places, b"".join(part.wholes for part in parts), found)


def storable(text: str) -> str:
    """Replace what UTF-8 or PostgreSQL can't hold: half of a surrogate pair, and NUL."""
    return _UNSTORABLE.sub("\ufffd", text)


def joined(texts: Collection[str]) -> bytes:
    """End each text with a NUL, which is in none that is `storable`."""
    return ("\0".join(texts) + "\0").encode() if texts else b""


def pack(rows: Sequence[int], texts: Sequence[str | None], mentions: Sequence[int]) -> Packed:
    every, mentioned = array("q", rows), array("q", mentions)
    if None not in texts:
        return Packed(every, every, joined(cast(Sequence[str], texts)), mentioned)
    valued = array("q", [*compress(rows, [text is not None for text in texts])])
    return Packed(every, valued, joined([text for text in texts if text is not None]), mentioned)


def pack_unordered(cells: Iterable[tuple[int, str | None]], mentions: Sequence[int] = ()) -> Packed:
    ordered = sorted(cells, key=itemgetter(0))
    return pack([row for row, _ in ordered], [text for _, text in ordered], mentions)


class TextCounts(NamedTuple):
    """The texts of a path in some records, and for how many values each stands."""

    texts: bytes
    counts: "array[int]"


def tallied(texts: Sequence[str | None], packed: Packed) -> tuple[TextCounts, int]:
    """Count equal texts as one, unless hardly any are. Also return the length of the longest."""
    if len(set(texts[:_GLANCE])) >= _GLANCE - _GLANCE // 50:
        longest = max(map(len, filter(None, texts)))
        return TextCounts(packed.texts, array("q", [1]) * len(packed.valued)), longest
    counts = cast(Counter[str], Counter(texts))
    del counts[cast(str, None)]
    return TextCounts(joined(counts), array("q", [*counts.values()])), max(
        map(len, counts), default=0
    )
