"""Counting JSON keys by walking their documents, in place of a search for each key."""

from collections.abc import Mapping, Sequence

from sqlglot import exp

from sqldecomp.counting.cells.channels import Channel, is_filled
from sqldecomp.counting.cells.scans import Scan
from sqldecomp.documents.addresses import ADDRESS, Address, address_of, joined, type_read_by
from sqldecomp.documents.arrays import CELL, COUNTS
from sqldecomp.documents.looks import Look
from sqldecomp.documents.walk import VALUES, Walk, summed
from sqldecomp.model.columns import Column, Reading
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref, refs, string
from sqldecomp.sqlgen.columns import without_nulls
from sqldecomp.sqlgen.dialect import Dialect

KEY = (*ADDRESS, "node_type", "known")
"""What tells a cell's key and JSON type in a scan for all keys, and whether a column has it."""
_WANTED = [f"wanted_{name}" for name in ADDRESS]
_ANY = {"text": string(""), "decimal": build.double(0), "boolean": exp.true()}
_BINNED = ("number", "array", "object", "string")


def base_name(documents: Mapping[int, Column]) -> Expr:
    """Build the name of the column or key at the place `col`, or '' if that holds no documents."""
    names = ((number(place), string(address_of(d).member)) for place, d in documents.items())
    return build.case(names, string(""), of=ref("col"))


def with_strings_replaced(walk: Walk, elements: Expr, documents: Mapping[int, Column]) -> Expr:
    """Move what was found in a key's strings to that key's address, in place of those strings."""
    inner = {place: address_of(d) for place, d in documents.items() if d.steps}
    if not inner:
        return elements
    starts = ((number(place), string(address.above)) for place, address in inner.items())
    above = joined([build.case(starts, string(""), of=ref("col")), ref("above")])
    # A key is walked from two places where its long numbers are counted again.
    places: dict[Address, list[Expr]] = {}
    for place, address in inner.items():
        places.setdefault(address, []).append(number(place))
    there = [
        build.all_of(
            [
                build.same(above.copy(), string(address.above)),
                build.same(ref("member"), string(address.member)),
                exp.Not(this=exp.In(this=ref("col"), expressions=own)),
            ]
        )
        for address, own in places.items()
    ]
    is_replaced = build.all_of(
        [build.same(ref("node_type"), string("string")), build.any_of(there)]
    )
    kept = build.equals(build.when(is_replaced, number(0), number(1)), 1)
    moved = walk.select({"above": above}, build.subquery(elements, "with_strings"))
    return moved.where(kept, copy=False)


def with_long_numbers(walk: Walk, cells: Expr, documents: Mapping[int, Column]) -> Expr:
    """Keep of the documents with quoted numbers only how many of those are HUGE, as of no row."""
    if not (places := [number(place) for place, d in documents.items() if d.quotes_numbers]):
        return cells
    is_again = exp.In(this=ref("col"), expressions=places)
    changed = {
        "node_type": string("number"),
        "look": number(Look.HUGE_IN_QUOTES.value),
        "times": number(0),
        **{name: exp.Null() for name in VALUES.values()},
    }
    either = {name: build.when(is_again.copy(), new, ref(name)) for name, new in changed.items()}
    outputs = refs([*walk.carried, *CELL, *COUNTS], either)
    kept = [exp.Not(this=exp.Paren(this=is_again)), build.equals(ref("look"), Look.HUGE.value)]
    return build.select(outputs, build.subquery(cells, "twice"), where=build.any_of(kept))


def of_known_columns(elements: Expr, scan: Scan, carried: Sequence[str]) -> exp.Select:
    """Make a cell of an element for each of the scan's columns that reads it."""
    readers = [
        (*address_of(column), type_read_by(column) or "", place, index)
        for index, channel in enumerate(scan.key_channels)
        for place, column in channel.columns.items()
    ]
    values = [
        alias(build.when(build.equals(ref("reader"), index), _value(c, scan.dialect)), c.name)
        for index, c in enumerate(scan.key_channels)
    ]
    any_type = build.same(ref("wanted_type"), string(""))
    read = build.any_of([any_type, build.same(ref("wanted_type"), ref("node_type"))])
    col = alias(exp.Coalesce(this=ref("own"), expressions=[ref("col")]), "col")
    cells = _joined(
        [col, *refs(carried), alias(ref("times"), "n"), *values],
        elements,
        build.constants(readers, "readers", [*_WANTED, "wanted_type", "own", "reader"]),
    ).where(build.any_of([build.is_null(ref("node_type")), read]), copy=False)
    kept = build.any_of([is_filled(scan.channels), build.equals(ref("col"), 0)])
    return build.select([exp.Star()], build.subquery(cells, "typed"), where=kept)


def of_all_keys(elements: Expr, scan: Scan, carried: Sequence[str]) -> exp.Select:
    """Make a cell of each element, with its KEY, its `look` and its `instances`.

    Its `col` only tells its bins: it is that of its column if that has some, or else the first
    that stands for any key.
    """
    first = len(scan.direct)
    places = {
        (address_of(c), type_read_by(c)): p
        for p, c in enumerate(scan.columns)
        if c.edges and p >= first
    }
    roots = (Address.of_document(document.base) for document in scan.documents)
    addresses = dict.fromkeys([*roots, *map(address_of, scan.known or ()), *scan.typed])
    known: list[tuple[int | str, ...]] = [
        (*address, *(places.get((address, k), first) for k in _BINNED)) for address in addresses
    ]
    own = build.case(
        ((string(json_type), ref(f"{json_type}_place")) for json_type in _BINNED),
        of=ref("node_type"),
    )
    of_key = exp.Coalesce(this=own, expressions=[number(first)])
    outputs = [
        alias(build.when(build.is_null(ref("node_type")), ref("col"), of_key), "col"),
        *refs([*carried, *ADDRESS, "node_type", "look", "instances"]),
        alias(ref("times"), "n"),
        alias(build.when(build.is_null(ref("number_place")), number(0), number(1)), "known"),
        *(alias(_value(channel, scan.dialect), channel.name) for channel in scan.key_channels),
    ]
    headings = [*_WANTED, *(f"{json_type}_place" for json_type in _BINNED)]
    if not scan.with_values:
        keys = ["col", *carried, *ADDRESS, "node_type", "look", "width"]
        found = summed(build.subquery(elements, "with_values"), keys, COUNTS)
        nothing = [alias(build.when(exp.false(), v.copy()), VALUES[n]) for n, v in _ANY.items()]
        elements = build.adding(nothing, found, "by_key")
    return _joined(outputs, elements, build.constants(known, "known_keys", headings))


def _joined(outputs: Sequence[Expr], elements: Expr, constants: Expr) -> exp.Select:
    same = [build.same(ref(own), ref(wanted)) for own, wanted in zip(ADDRESS, _WANTED, strict=True)]
    return build.select(outputs, build.subquery(elements, "all_elements")).join(
        constants, on=build.all_of(same), join_type="left", copy=False
    )


def _value(channel: Channel, dialect: Dialect) -> Expr:
    column: Column = channel.like
    if column.reading is Reading.PRESENCE:
        return exp.true()
    if column.reading is Reading.VALUE:
        return without_nulls(ref(VALUES[column.type]), column, dialect)
    return ref("width")
