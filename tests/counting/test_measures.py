"""--measure gives exact figures, and none that would give a few rows away."""

import json
import random
import statistics
from decimal import Decimal
from pathlib import Path

import pytest

import sqldecomp
from sqldecomp.errors import InputError


def create_sales(engine, amounts, type="INTEGER"):
    rows = [(kind, amount) for kind, listed in amounts.items() for amount in listed]
    engine.create("t", {"kind": "TEXT", "amount": type}, rows)


def measured(engine, **options):
    tree = sqldecomp.split(engine.source, "t", by="kind", measure=["amount"], **options)
    return tree, {node.name: node.measures["amount"] for node in tree.nodes}


def test_the_figures_are_those_of_plain_python_on_every_engine(any_engine):
    rng = random.Random(1)
    rows = [
        (kind, rng.choice([-3, 2, 2, 900]), cents, cents, 2**62 + n, n)
        for kind, size in (("sale", 31), ("refund", 12))
        for n in rng.choices([1, 2, 5], k=size)
        for cents in [Decimal(rng.randint(-5000, 90000)) / 100]
    ]
    columns = {"items": "INTEGER", "price": "DECIMAL(6, 2)", "amount": "DOUBLE PRECISION"}
    any_engine.create("t", {"kind": "TEXT", **columns, "big": "BIGINT", "n": "INTEGER"}, rows)
    names = [*columns, "big"][: 3 if any_engine.dialect == "sqlite" else 4]
    options = {"by": "kind", "measure": names, "kinds": {"big": "number"}, "exclude": ["big"]}
    if "big" not in names:
        del options["kinds"]
    for weight in (None, "n"):
        tree = sqldecomp.split(any_engine.source, "t", row_weight=weight, **options)
        for place, name in enumerate(names, start=1):
            every = [(r[0], r[place]) for r in rows for _ in range(r[-1] if weight else 1)]
            for node in (tree.root, tree.node("sale"), tree.node("refund")):
                values = [v for kind, v in every if node is tree.root or kind == node.name]
                found = node.measures[name]
                assert (found.values, found.sum) == (len(values), sum(values))
                assert found.mean == pytest.approx(float(sum(values) / len(values)))
                assert found.share == pytest.approx(float(sum(values) / sum(v for _, v in every)))
                median = statistics.median(map(Decimal, values))
                if found.rounded:
                    assert found.median not in values
                    assert not [v for v in values if (v - median) * (v - found.median) < 0]
                else:
                    assert found.median == median


def test_a_median_that_few_rows_share_is_rounded_between_its_neighbours(duckdb):
    amounts = {"wide": [1, 10, 1234, 5000, 9000], "dense": [1, 41, 42, 43, 9000]}
    create_sales(duckdb, amounts | {"even": [1, 2, 311, 477, 900, 901], "shared": [7] * 5 + [9]})
    _, found = measured(duckdb)
    medians = {name: (found[name].median, found[name].rounded) for name in found}
    assert medians["wide"] == (1200, True)
    assert medians["dense"] == (41.5, True)
    assert medians["even"] == (390, True)
    assert medians["shared"] == (7, False)


def test_a_small_segment_cannot_be_had_by_subtraction(duckdb):
    amounts = {"sale": [10] * 30, "gift": [20] * 5, "view": [None] * 9, "vip": [77777, *[None] * 8]}
    create_sales(duckdb, amounts)
    tree, found = measured(duckdb)
    assert [found[name].sum for name in amounts] == [300, 100, 0, None]
    assert (found["sale"].share, tree.root.measures["amount"].sum) == (0.75, None)
    assert "77777" not in tree.to_json()
    assert "shares are of the sums shown" in " ".join(repr(tree).split())

    duckdb.insert("t", [("staff", 1)] * 4 + [("staff", None)])
    tree, found = measured(duckdb)
    assert (found["vip"].sum, found["staff"].sum) == (None, None)
    assert tree.root.measures["amount"].sum == 78181


def test_a_few_heavy_rows_are_a_few_values(duckdb):
    rows = [("vip", 77777, 1000), *(("sale", i, 1) for i in range(6))]
    duckdb.create("t", {"kind": "TEXT", "amount": "INTEGER", "n": "INTEGER"}, rows)
    _, found = measured(duckdb, row_weight="n")
    assert (found["vip"].sum, found["sale"].sum) == (None, 15)


def test_nan_and_infinity_are_no_values(engine):
    create_sales(engine, {"sale": [0.1] * 5 + ["NaN", "Infinity"], "view": [None] * 5}, "FLOAT8")
    _, found = measured(engine)
    assert (found["sale"].values, found["sale"].sum) == (5, Decimal("0.5"))


@pytest.mark.parametrize("expand", [[], ["payload"]])
@pytest.mark.slow
def test_a_json_path_is_measured_and_recounted(engine, expand):
    rows = [("sale", json.dumps({"amount": a})) for a in [*[19.99] * 6, "n/a"]]
    rows += [("view", json.dumps({"page": "home"}))] * 5
    type = "JSONB" if engine.dialect == "postgres" else "JSON"
    engine.create("t", {"kind": "TEXT", "payload": type}, rows)
    options = {"by": "kind", "expand": expand, "measure": "payload.amount"}
    sqldecomp.split(engine.source, "t", **options).save("tree.json")
    for total in ("119.94", "139.93"):
        sale = sqldecomp.Tree.open("tree.json").node("sale").measures["payload.amount"]
        assert (sale.sum, sale.median) == (Decimal(total), Decimal("19.99"))
        engine.insert("t", rows[:1])
        sqldecomp.check("tree.json", engine.source, accept=True)


def test_what_is_no_amount_is_refused(duckdb):
    rows = [("ab"[i % 2], i, 4915112345678 + 1013 * i, 1) for i in range(40)]
    duckdb.create("t", {"kind": "TEXT", "id": "INTEGER", "phone": "BIGINT", "n": "INTEGER"}, rows)
    causes = {"kind": "not a number", "id": "identifiers", "phone": "personal", "n": "--row-weight"}
    for name, cause in (causes | {"nope": "--measure: .*nope"}).items():
        with pytest.raises(InputError, match=cause):
            sqldecomp.split(duckdb.source, measure=[name], row_weight="n", exclude=["phone"])


def test_the_terminal_show_and_the_report_have_the_figures(duckdb, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    create_sales(duckdb, {"sale": [10] * 30, "gift": [2 * 10**8] * 5})
    out = (
        cli("split", duckdb.source, "--by", "kind", "--measure", "amount", "-o", "t.json").ok().out
    )
    assert "1,000,000,000  100.0%    200,000,000  200,000,000  gift" in out
    assert cli("show", "t.json").ok().out.startswith(out)
    line = "amount: sum 300, share 0.0%, mean 10, median 10, of 30 values"
    assert line in cli("show", "t.json", "sale").ok().out
    cli("report", "t.json", "-o", "t.html").ok()
    assert line in Path("t.html").read_text(encoding="utf-8")
