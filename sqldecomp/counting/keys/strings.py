"""Where strings hold JSON, and the columns that read through them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from sqldecomp.documents.addresses import Address
from sqldecomp.documents.elements import Element
from sqldecomp.documents.looks import Look
from sqldecomp.model.columns import WHOLE, Column, Reading
from sqldecomp.sqlgen.json_paths import outer_path

_OF_ITS_STRINGS = 0.05
"""A key of free text has a few values that start with a bracket."""


def decoding(column: Column, decoded: Collection[Address]) -> Column:
    """Make a column read through the strings at those of the addresses that are on its way."""
    on_its_way = enumerate(_way(column)) if decoded and column.path else ()
    return replace(column, decodes=tuple(n for n, address in on_its_way if address in decoded))


def decoded_by(columns: Iterable[Column]) -> set[Address]:
    return {_way(column)[depth] for column in columns for depth in column.decodes}


def _way(column: Column) -> list[Address]:
    document, path = Address.of_document(column.base), outer_path(column)
    return [document.key(*path[:depth]) for depth in range(len(path) + 1)]


def to_walk(
    whole: Sequence[Column],
    decoded: Collection[Address],
    rounded: Collection[str] = (),
    deep: Collection[str] = (),
) -> list[Column]:
    """List these documents, and then one for each of their keys whose strings are decoded.

    Those of the columns whose numbers the parser may have `rounded` come again, with them quoted.
    """
    whole = [replace(d, deep=True) if d.base in deep else d for d in whole]
    inner = [
        replace(document, name=address.path, path=(*steps, *WHOLE), reading=Reading.DOCUMENT)
        for address in sorted(decoded)
        for base, *steps in [address.steps]
        for document in whole
        if steps and document.base == base
    ]
    walked = [decoding(document, decoded) for document in (*whole, *inner)]
    return [*walked, *(replace(d, quotes_numbers=True) for d in walked if d.base in rounded)]


def may_hold_json(root: Element, floor: int) -> Iterator[Element]:
    """Yield the elements outside arrays whose strings are worth a try."""
    for element in root.walk():
        like, types = element.counts.looks["string", Look.LIKE_JSON], element.counts.types
        is_expected = element is root or types["object"] or types["array"]
        least = 1 if is_expected else max(floor, _OF_ITS_STRINGS * types["string"])
        if like >= least and element.pair_at is None and not element.decoded:
            yield element
