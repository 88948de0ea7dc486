"""Files and loaded tables give what the same documents give in a column."""

import json
from decimal import Decimal

import pandas as pd
import pytest

import sqldecomp
from tests.support import seeds
from tests.support.engines import quote
from tests.support.random_documents import Documents
from tests.support.records import load, write

OWN = ("#", "payload", "parent_", "id")
"""What starts the names of the columns that a source has beside its documents' keys."""


def outline(tree):
    """List each segment with its rows, and its typed columns at every depth."""

    def columns(outputs):
        return [(output.name, output.form, columns(output.items)) for output in outputs]

    return [(leaf.name, leaf.rows, columns(leaf.outputs)) for leaf in tree.segments]


def typed_values(engine, tree, table):
    """Make the views and the children, and give each one's typed values in any order."""
    found = {}
    with engine.connected():
        before = engine.views()
        engine.run(*filter(str.strip, sqldecomp.sql(tree, children=True).split(";\n")))
        for view in (
            engine.views() - before - {f"{table}_{n}" for n in ("all", "segments", "other")}
        ):
            if names := [name for name in engine.columns(view) if not name.startswith(OWN)]:
                rows = engine.fetch(f"SELECT {', '.join(map(quote, names))} FROM {view}")
                found[view.removeprefix(table)] = names, sorted(map(repr, rows))
    return found


@pytest.mark.parametrize("seed", seeds([0, 1], quick=0))
def test_random_documents_give_the_same_in_every_source(duckdb, postgres, seed):
    rows = Documents(seed, 2).first(20)
    # The texts stay as they are, since Python would round their long numbers.
    texts = [f'{{"sort": "{kind}", "body": {text}}}' for _, kind, text in rows if is_json(text)]
    lines = write("lines.jsonl", "\n".join(texts))
    array = write("array.json", '\ufeff{"rows": [' + ",\r\n".join(texts) + "]}")
    trees = [sqldecomp.split(file, by="sort") for file in (lines, array)]
    trees.append(sqldecomp.split(pd.DataFrame({"payload": texts}), by="payload.sort"))
    for engine, type, file in ((duckdb, "JSON", lines), (postgres, "JSONB", array)):
        engine.create("t", {"payload": type}, [(text,) for text in texts])
        sqldecomp.load(file, engine.source, "loaded")
        column = sqldecomp.split(engine.source, "t", by="payload.sort")
        loaded = sqldecomp.split(engine.source, "loaded", by="sort")
        assert typed_values(engine, loaded, "loaded") == typed_values(engine, column, "t")
        trees += [column, loaded]
    assert [outline(tree) for tree in trees] == [outline(trees[0])] * len(trees)
    assert any(columns for *_, columns in outline(trees[0]))


def is_json(text):
    try:
        json.loads(text or "")
    except ValueError:
        return False
    return True


def order(n):
    lines = "".join(f'<line sku="s{i}"><qty>{i + 1}</qty></line>' for i in range(1 + n % 3))
    total = f'<total currency="EUR">{n}.10</total>'
    return f"<e><type>order</type><zip>0{n}</zip><version>1.{n}0</version>{total}{lines}</e>"


def refund(n):
    return f"<e><type>refund</type><amount>{'N/A' if n == 3 else n}</amount></e>"


def filing(*records):
    return f"<all><period>2024</period>{''.join(records)}</all>"


def test_xml_gets_typed_columns_and_children(engine):
    load(engine, "t.xml", filing(*map(order, range(20)), *map(refund, range(20))), carry="period")
    tree = sqldecomp.split(engine.source, "t")
    assert (tree.kind_column, "#document" in sqldecomp.show(tree)) == ("type", False)
    assert outline(sqldecomp.split("t.xml", carry="period")) == outline(tree)
    sqldecomp.views(tree, engine.source, children=True)
    first = "SELECT period, zip, version, total_value, total_currency FROM t_order WHERE zip = '01'"
    assert engine.fetch(first) == [(2024, "01", "1.10", Decimal("1.1"), "EUR")]
    assert engine.fetch("SELECT COUNT(*), SUM(qty) FROM t_order__line") == [(39, 64)]
    assert engine.fetch("SELECT SUM(amount), MAX(amount_string) FROM t_refund") == [(187, "N/A")]

    # By itself, this file would have no list, and numbers for its codes.
    load(engine, "later.xml", filing(order(0).replace("<zip>00", "<zip>7")), append=True)
    assert engine.fetch("SELECT COUNT(*), SUM(qty) FROM t_order__line") == [(40, 65)]
    assert sqldecomp.check(tree, engine.source).passed


def test_one_child_or_several_make_no_kinds():
    tree = sqldecomp.split(write("t.xml", filing(*map(order, range(90)))), exclude="total")
    assert [leaf.rows for leaf in tree.segments if leaf.rows] == [90]


def test_a_users_own_column_and_sql_stay_in_use(duckdb):
    load(duckdb, "t.xml", filing(*map(order, range(20)), *map(refund, range(20))))
    duckdb.run("ALTER TABLE t ADD COLUMN desk TEXT DEFAULT 'a'")
    load(duckdb, "later.xml", filing(*["<e><type>refund</type><why>x</why></e>"] * 5), append=True)
    tree = sqldecomp.split(duckdb.source, "t", where="zip IS DISTINCT FROM '00'", by="type")
    assert (tree.rows, tree.source.columns[-2:]) == (44, ("#document", "desk"))
    tree = sqldecomp.edit(tree, duckdb.source, add={"large": "amount > 9"})
    sqldecomp.views(tree, duckdb.source, narrow=True)
    assert duckdb.count("t_large") == 10
    assert sqldecomp.check(tree, duckdb.source, views=True).passed


@pytest.mark.parametrize("start", ["", " " * 9 + '{"n": NaN}\n'], ids=["DuckDB's reader", "ours"])
def test_no_digit_is_lost(duckdb, start):
    load(duckdb, "t.jsonl", start + f'{{"big": {10**30 + 1}, "long": 0.12345678901234567890123}}')
    found = duckdb.fetch('SELECT big, "long" FROM t WHERE big IS NOT NULL')
    assert found == [(str(10**30 + 1), Decimal("0.12345678901234567890123"))]


@pytest.mark.slow
def test_a_path_of_32_steps_gets_its_columns(engine):
    load(engine, "t.jsonl", ('{"a":' * 31 + '{"end": 7}' + "}" * 31 + "\n") * 5)
    [name] = [name for name in engine.columns("t") if name.endswith(".end")]
    assert engine.column(f"SELECT {quote(name)} FROM t") == [7] * 5
    tree = sqldecomp.split(engine.source, "t")
    assert [(len(o.key), o.form) for o in tree.root.outputs] == [(33, "integer")]
    assert sqldecomp.check(tree, engine.source).findings == []
