"""A path's cells in a few flat buffers, which are quick to store and to hand to DuckDB."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import compress
from operator import itemgetter
from typing import NamedTuple, cast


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


def joined(texts: Collection[str]) -> bytes:
    """End each text with a NUL, which the readers let into none."""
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


class Tally(NamedTuple):
    """The distinct texts of a path in some records, and how often each occurs."""

    texts: bytes
    counts: "array[int]"

    @staticmethod
    def of(counts: Counter[str]) -> "Tally":
        return Tally(joined(counts), array("q", [*counts.values()]))
