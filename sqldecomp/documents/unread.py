"""Counting the values of a segment that get no typed column."""

from collections.abc import Callable, Collection, Iterator

from sqldecomp.documents.addresses import Address
from sqldecomp.documents.elements import Element, Seen
from sqldecomp.documents.keys import Key, KeyPlace
from sqldecomp.model.maps import is_data_key
from sqldecomp.model.outputs.typed import SCALAR_TYPES, Cause, Unread


def unread_in(document: Key, seen: Seen, is_left_out: Callable[[Key], bool]) -> list[Unread]:
    """List what lies in one column of a segment's rows, and in no column of its models."""
    found = [_no_document(document), *_below(document, seen, is_left_out)]
    # A key may have been left out so that it is never named.
    left_out = sum(unread.values or 0 for unread in found if unread.cause is Cause.LEFT_OUT)
    found = [unread for unread in found if unread.cause is not Cause.LEFT_OUT]
    return [u for u in (*found, Unread(document.label, Cause.LEFT_OUT, left_out)) if u.values]


def unread_in_other(seen: Seen, decoded: Collection[Address]) -> list[Unread]:
    """List the values of rows that have no typed columns."""
    whole = sorted(address for address in seen.counts if not address.above)
    roots = (Element(a, (), None, seen.counts[a], decoded=a in decoded) for a in whole)
    found = [_no_document(Key((), [KeyPlace.of_document(root)])) for root in roots]
    others = _all_values(seen) - sum(unread.values or 0 for unread in found)
    return [unread for unread in (*found, Unread("", Cause.IN_OTHER, others)) if unread.values]


def _no_document(document: Key) -> Unread:
    scalars = document.values(*SCALAR_TYPES).total()
    return Unread(document.label, Cause.NO_DOCUMENT, scalars, document.places[0].way)


def _all_values(seen: Seen) -> int:
    """Count the scalars in all of a node's documents."""
    listed = (counts for address, counts in seen.counts.items() if not address.pair)
    scalars = (
        n
        for counts in listed
        for (json_type, _), n in counts.looks.items()
        if json_type in SCALAR_TYPES
    )
    rare = (c.values for (above, pair), c in seen.rare.items() if not pair and above.endswith("/"))
    return sum(scalars) + sum(rare)


def _below(key: Key, seen: Seen, is_left_out: Callable[[Key], bool]) -> Iterator[Unread]:
    if is_left_out(key):
        yield Unread(key.label, Cause.LEFT_OUT, key.values("array", *SCALAR_TYPES).total())
    else:
        for place in key.places:
            yield from _of_members(place, seen)
            yield from _of_pairs(place, seen)
        if (items := key.items(single=False)).places:
            yield from _below(items, seen, is_left_out)
    for member in key.members:
        yield from _below(member, seen, is_left_out)


def _of_members(place: KeyPlace, seen: Seen) -> Iterator[Unread]:
    element = place.element
    if element.is_map:
        return
    opened = {child.address: child.path[-1] for child in element.children if not element.key_field}
    values = dict.fromkeys((Cause.RARE_KEY, Cause.DATA_KEY, Cause.TOO_MANY_PATHS), 0)
    values[Cause.RARE_KEY] = seen.rare_in(element.address).values
    for address in seen.members(element.address):
        if address not in opened:
            is_data = is_data_key(address.member) or "\0" in address.member
            cause = Cause.DATA_KEY if is_data else Cause.TOO_MANY_PATHS
            values[cause] += seen.counts[address].values
    for cause, count in values.items():
        yield Unread(place.label, cause, count, place.way, tuple(opened.values()))


def _of_pairs(place: KeyPlace, seen: Seen) -> Iterator[Unread]:
    element = place.element
    if element.key_field and not element.item:
        items = seen.counts[element.address.item()].values
        others = items - sum(pair.counts.values for pair in element.children)
        named = tuple(pair.path[-1] for pair in element.children)
        yield Unread(place.label, Cause.RARE_KEY, others, place.way, named, element.key_field)
