"""Each value of random documents is in one column of the views, unchanged, or counted as unread."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import pytest

import sqldecomp
from sqldecomp.model.outputs.typed import Form, Pair, Turn
from tests.support import ENGINES, engine_cases, seeds
from tests.support.meanings import BLANKS, exact_rows, is_same, parsed
from tests.support.random_documents import RARE, Documents


@dataclass
class Document:
    """One row's document, and the places in it whose values the views have given."""

    value: object
    found: set = field(default_factory=set)
    held: set = field(default_factory=set)

    def at(self, place):
        value = self.value
        for step in place:
            value = _opened(value)[step]
        return value

    def follow(self, place, route):
        """Give the place at the end of a route, and those of the pairs' keys on the way."""
        keys = []
        for step in (step for step in route if not isinstance(step, Turn)):
            value = _opened(self.at(place))
            if isinstance(step, Pair) and isinstance(value, list):
                named = (n for n, pair in enumerate(value) if _get(pair, step.field) == step.key)
                if (turn := next(named, None)) is None:
                    return None, []
                place = (*place, turn)
                keys.append((*place, step.field))
            elif _get(value, step) is not None:
                place = (*place, step)
            else:
                return None, []
        return place, keys

    def take(self, start, routes, form, cell, in_map):
        """Find a cell's value at one of its column's routes."""
        ends = [self.follow(start, route) for route in routes]
        there = [(place, keys) for place, keys in ends if place is not None]
        same = [end for end in there if is_same(self._read(end[0], form), cell, form)]
        assert same, f"{cell!r} as {form}, for {[self.at(place) for place, _ in there]} at {routes}"
        place, keys = same[0]
        # A list that repeats a key has its child as well as its pairs, and an object that was too
        # rare to open keeps its child once its keys have columns.
        held = place, bool(keys), in_map
        assert held not in self.held, f"two columns hold {cell!r} at {place}"
        self.held.add(held)
        self.found |= {place, *keys}

    def _read(self, place, form):
        return _opened(self.at(place)) if form.is_json else self.at(place)

    def missing(self, place=()):
        """Yield the places of the values that no column gave. All in a rare key is one."""
        value = _opened(self.at(place))
        if place in self.found or value in (None, *BLANKS, {"NULL": True}):
            return
        if isinstance(value, dict | list) and not (place and str(place[-1]).startswith(RARE)):
            for step in value if isinstance(value, dict) else range(len(value)):
                yield from self.missing((*place, step))
        else:
            yield place


def _get(value, key):
    return value.get(key) if isinstance(value, dict) else None


def _opened(value):
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError):
            return parsed(value)
    return value


class Views:
    """Reads a tree's views back into the documents that they came from."""

    def __init__(self, engine, tree, table, rows):
        self.engine = engine
        self.documents = {key: Document(parsed(text)) for key, _, text in rows}
        options = {"children": True, "segments_only": True, "prefix": table, "replace": True}
        made = sqldecomp.views(tree, engine.source, table=table, **options).created
        self.made = {(view.node, view.array): view for view in made}
        self.missing = {leaf: self._read(leaf) for leaf in tree.segments}
        assert sum(self.made[leaf.name, None].rows for leaf in tree.segments) == len(rows)

    def _rows(self, leaf, child):
        view = self.made[leaf.name, child]
        # BigQuery's emulator can't read an empty view.
        return exact_rows(self.engine, view.name) if view.rows else []

    def _read(self, leaf):
        rows = self._rows(leaf, None)
        starts = {(row["id"],): () for row in rows}
        for row in rows:
            self._take((row["id"],), (), row, [o for o in leaf.outputs if not o.is_document], 1)
        self._read_children(leaf, (), leaf.outputs, starts)
        return [(key, place) for (key,) in starts for place in self.documents[key].missing()]

    def _take(self, key, start, row, outputs, skipped, in_map=False):
        for output in outputs:
            if not output.items and (cell := row[output.name]) is not None:
                routes = [route[skipped:] for route in output.routes]
                self.documents[key[0]].take(start, routes, output.form, cell, in_map)

    def _read_children(self, leaf, chain, outputs, parents):
        """`parents` has the place of each row above, by its id and its positions or keys."""
        for holder in (output for output in outputs if output.items):
            names, starts = (*chain, holder.name), {}
            for row in self._rows(leaf, "__".join(names)):
                columns = [*row]
                last = columns.index("position" if holder.form is Form.ARRAY else "key")
                key = (row["parent_id"], *(row[n] for n in columns[last - len(chain) : last + 1]))
                assert key not in starts
                starts[key] = self._part(key, parents[key[:-1]], holder, 0 if chain else 1)
                self._take(key, starts[key], row, holder.items, 0, holder.form is Form.JSON)
            self._read_children(leaf, names, holder.items, starts)

    def _part(self, key, parent, holder, skipped):
        document = self.documents[key[0]]
        ends = (document.follow(parent, route[skipped:])[0] for route in holder.routes)
        place = max((end for end in ends if end is not None), key=len)
        if holder.form is not Form.ARRAY:
            return (*place, key[-1])
        if isinstance(_opened(document.at(place)), list):
            return (*place, key[-1] - 1)
        assert key[-1] == 1
        return place

    def assert_all_arrive(self):
        """Only the keys of single rows are missing, and just those are counted as unread."""
        missing = [both for own in self.missing.values() for both in own]
        lost = [(p, self.documents[key].at(p)) for key, p in missing if RARE not in str(p[-1:])]
        assert lost == []
        counted = Counter({leaf.name: sum(u.values for u in leaf.unread) for leaf in self.missing})
        assert counted == Counter({leaf.name: len(own) for leaf, own in self.missing.items()})


def create(engine, table, rows):
    payload = {"postgres": "JSONB"}.get(engine.dialect, "TEXT")
    engine.create(table, {"id": "INTEGER", "kind": "TEXT", "payload": payload}, rows)


def assert_every_value_arrives(engine, seed, kinds):
    # With JSON in strings, Snowflake's emulator runs out of memory, and BigQuery's is untried.
    documents = Documents(seed, kinds, in_strings=engine.dialect not in ("snowflake", "bigquery"))
    create(engine, "early", documents.first(30))
    tree = sqldecomp.split(engine.source, "early", by="kind", expand="payload")
    Views(engine, tree, "early", documents.rows).assert_all_arrive()

    documents.later(12)
    create(engine, "late", documents.rows)
    if engine.dialect in ("duckdb", "postgres", "sqlite"):
        # Until the update, a new value may be missing, but none is changed.
        Views(engine, tree, "late", documents.rows)
    updated = sqldecomp.update(tree, engine.source, "late")
    Views(engine, updated, "late", documents.rows).assert_all_arrive()


@pytest.mark.parametrize("name", engine_cases(ENGINES))
def test_every_value_arrives(name, request):
    assert_every_value_arrives(request.getfixturevalue(name), 0, kinds=1)


@pytest.mark.parametrize("seed", seeds([1, 2], quick=0))
@pytest.mark.parametrize("name", ["duckdb", "postgres", "sqlite"])
@pytest.mark.exhaustive("2")
def test_every_value_arrives_in_other_documents(name, seed, request):
    assert_every_value_arrives(request.getfixturevalue(name), seed, kinds=3)


def test_long_arrays_need_little_memory(duckdb):
    """Were each item to carry its document, these would take gigabytes."""
    items = ", ".join(f'{{"sku": "s{n % 50}", "qty": {n % 10}}}' for n in range(10_000))
    create(
        duckdb, "orders", [(n, "ab"[n % 2], f'{{"n": {n}, "items": [{items}]}}') for n in range(10)]
    )
    with duckdb.connected() as connection:
        connection.execute("SET memory_limit = '1GB'; SET max_temp_directory_size = '0B'")
        tree = sqldecomp.split(connection, "orders", by="kind", expand="payload")
        connection.execute(sqldecomp.sql(tree, children=True))
        duckdb.run(
            "CREATE TABLE items AS FROM orders_kind_a__items UNION ALL FROM orders_kind_b__items"
        )
        assert duckdb.fetch("SELECT COUNT(*), SUM(qty) FROM items") == [(100_000, 450_000)]
