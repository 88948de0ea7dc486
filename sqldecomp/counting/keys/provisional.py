"""The keys that a search may use: those of the sample, with all its kinds taken together."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from sqldecomp.counting import sampling
from sqldecomp.counting.cells.walked import common_structures
from sqldecomp.counting.drawn import Drawn
from sqldecomp.counting.keys.strings import decoding, may_hold_json, to_walk
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.documents.addresses import MEMBERS, Address
from sqldecomp.documents.casts import is_rounded
from sqldecomp.documents.columns import columns_of, flag_of, item_names
from sqldecomp.documents.elements import Element, Explorer, Seen, Settled
from sqldecomp.documents.looks import LONG_DOUBLES
from sqldecomp.documents.native import native
from sqldecomp.documents.structures import Structures
from sqldecomp.documents.walk import MAX_DEPTH, goes_deep
from sqldecomp.model import limits
from sqldecomp.model.columns import Column
from sqldecomp.model.outputs.typed import Form
from sqldecomp.model.tree import Node
from sqldecomp.sqlgen.json_paths import can_read

MANY_ROWS = 2000
"""From here on, it pays to know the documents' structures."""
_IN_COMPANY = 0.9
_MOST_DOUBTS = 10
_STRINGS_WITHIN_STRINGS = 3
_LARGE_DOCUMENT = 40
"""Rows with so many elements cost as much as those of a wide table."""
_ANY_WIDTH = 10**6


@dataclass(frozen=True)
class Provisional:
    drawn: Drawn
    """As many rows as a search of them all needs."""
    roots: Mapping[Column, Element]
    """By the column that reads each whole document."""
    columns: Mapping[Column, Sequence[Column]]
    settled: Settled
    """What the count of each kind by itself should bear in mind."""
    floor: int
    rows: int
    """Those that were looked at."""
    cut_short: bool
    elements: int
    """In all rows, where those of an array's items count once."""

    @property
    def item_names(self) -> list[str]:
        return [name for d, root in self.roots.items() for name in item_names(d.base, root)]

    def share_opened(self, document: Column) -> float:
        """Measure how many of the rows hold an object or an array."""
        types = self.roots[document].counts.types
        return (types["object"] + types["array"]) / self.rows

    def share_of_scalars(self, document: Column) -> float:
        types = self.roots[document].counts.types
        return (types["string"] + types["number"] + types["boolean"]) / self.rows


def find_keys(
    drawn: Drawn,
    documents: Sequence[Column],
    floor: int,
    settled: Settled,
    may_decode: Callable[[Address], bool] = lambda _: True,
) -> Provisional:
    """Find the keys in the fewest rows first, since they decide how many the search can afford."""
    found = keys_in(drawn.for_width(_ANY_WIDTH), documents, floor, settled, may_decode)
    if found.drawn.relation is drawn.relation:
        return found
    width = len(drawn.columns) + sum(map(len, found.columns.values()))
    if width >= sampling.WIDE or found.elements >= _LARGE_DOCUMENT * found.rows:
        return found
    larger = replace(drawn.for_width(width), structures=found.drawn.structures)
    if larger.sample:
        return replace(found, drawn=larger)
    # Without a sample, no chance may decide which keys the search has.
    return keys_in(larger, documents, floor, settled, may_decode)


def keys_in(
    drawn: Drawn,
    documents: Sequence[Column],
    floor: int,
    settled: Settled,
    may_decode: Callable[[Address], bool] = lambda _: True,
) -> Provisional:
    drawn.progress.start("Finding the keys")
    session, decoded, tried = drawn.session, {*settled.decoded}, set[Address]()
    drawn, counter, seen = _counted(drawn, to_walk(documents, decoded), floor)
    if deep := _too_deep(seen) if goes_deep(session.dialect) else set():
        drawn, counter, seen = _counted(drawn, to_walk(documents, decoded, deep=deep), floor)
    explorer, roots = _explored(seen, documents, settled)
    for _ in range(_STRINGS_WITHIN_STRINGS):
        strings = {
            e.address: e.counts.types["string"]
            for document, root in roots.items()
            for e in may_hold_json(root, floor)
            if e.address not in tried and can_read(flag_of(document, e), session.dialect)
            if may_decode(e.address)
        }
        if not strings:
            break
        tried |= strings.keys()
        drawn, counter, seen = _counted(
            drawn, to_walk(documents, {*decoded, *strings}, deep=deep), floor
        )
        # Where no string was JSON, the counts are as they were.
        left = {address: counts.types["string"] for address, counts in seen.counts.items()}
        decoded |= {address for address, rows in strings.items() if left.get(address, 0) < rows}
        settled = replace(settled, decoded=frozenset(decoded))
        explorer, roots = _explored(seen, documents, settled)
    by_base = {document.base: document for document in documents}
    # No column reads inside an array's items, so a doubtful map there stays one.
    readable = {element.address for root in roots.values() for element in root.walk()}
    doubtful = [e for e in explorer.doubtful if e.address in readable]
    fields = [
        element.address
        for element in doubtful[:_MOST_DOUBTS]
        if _keys_go_together(counter, by_base[element.address.steps[0]], element, decoded)
    ]
    settled = replace(settled, keys_go_together=fields)
    if fields:
        explorer, roots = _explored(seen, documents, settled)
    dialect = session.dialect
    columns = {
        document: [
            decoding(c, decoded) for c in columns_of(document, own, floor) if can_read(c, dialect)
        ]
        for document, own in roots.items()
    }
    maps: set[Address] = {*explorer.maps, *settled.maps, *settled.maps_elsewhere}
    rounds = is_rounded(Form.LONG_DECIMAL, dialect)
    parsed = [d.base for d in documents if rounds and not native(d, dialect)]
    rounded = _with_long_doubles(seen).intersection(parsed)
    settled = Settled(
        maps_elsewhere=maps,
        keys_go_together=fields,
        decoded=frozenset(decoded),
        rounded=rounded,
        deep=deep,
    )
    if drawn.structures:
        named = {address for own in roots.values() for address in _as_walked(own)}
        drawn = replace(drawn, structures=Structures(drawn.structures.found, named))
    elements = sum(counts.rows for counts in seen.counts.values())
    return Provisional(
        drawn, roots, columns, settled, floor, counter.rows, explorer.cut_short, elements
    )


def _counted(drawn: Drawn, walked: Sequence[Column], floor: int) -> tuple[Drawn, SqlCounter, Seen]:
    session, relation = drawn.session, drawn.relation
    texts = [document for document in walked if not native(document, session.dialect)]
    if texts and "structure" in session.dialect.json and drawn.rows >= MANY_ROWS:
        statement = common_structures(relation, texts, limits.QUOTE_MIN_ROWS)
        drawn = replace(drawn, structures=Structures(session.query(relation, statement)))
    counter, root = drawn.counter([], limits.quote_floor(drawn.rows)), Node()
    counter.open(walked, floor)
    seen = counter.keys_in(root)[root].seen
    counter.rows = root.rows
    return drawn, counter, seen


def _too_deep(seen: Seen) -> set[str]:
    """Name the columns in which a walk has ended at an object or array that has parts."""
    return {
        address.steps[0]
        for address, counts in seen.counts.items()
        if address.above.count(MEMBERS) >= MAX_DEPTH
        and (counts.has_parts("object") or counts.has_parts("array"))
    }


def _with_long_doubles(seen: Seen) -> set[str]:
    """Name the columns that have a number with all the digits of a double."""
    places = [
        *seen.counts.items(),
        *((Address(a, "", pair), c) for (a, pair), c in seen.rare.items()),
    ]
    return {a.steps[0] for a, c in places if any(c.looks["number", look] for look in LONG_DOUBLES)}


def _as_walked(root: Element) -> Iterator[Address]:
    """Yield the elements' addresses. To the walk, a key of decoded strings is a document too."""
    for start in (element for element in root.walk() if element is root or element.decoded):
        own = Address.of_document(start.address.member)
        yield from (own.key(*e.path[len(start.path) :]) for e in start.walk() if e.pair_at is None)


def _explored(
    seen: Seen, documents: Sequence[Column], settled: Settled
) -> tuple[Explorer, dict[Column, Element]]:
    explorer = Explorer(seen, settled)
    return explorer, {document: explorer.explore(document.base) for document in documents}


def _keys_go_together(
    counter: SqlCounter, document: Column, element: Element, decoded: Collection[Address]
) -> bool:
    """Tell the keys of several kinds, which come in sets, from a map's, which mix freely."""
    # It loads numpy, which most runs that get here have no other need of.
    from sqldecomp.counting.shapes import Slot, count_shapes

    keys = [decoding(flag_of(document, child), decoded) for child in element.children]
    slots = [Slot(key) for key in keys if can_read(key, counter.session.dialect)]
    if not slots:
        return False
    shapes = count_shapes(counter, slots, discreet=True)
    sets = shapes.filled.any(axis=1).sum()
    # Optional keys multiply the sets, but each still comes with a key that its kind always has.
    # So do a team's logins with their leader's, which is why only numbered keys get this far.
    numbered = sum(not child.path[-1][-1:].isdigit() for child in element.children) <= 1
    return bool(2 * sets <= len(slots)) or (numbered and shapes.share_in_company >= _IN_COMPANY)
