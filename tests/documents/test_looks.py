"""On every engine, a column reads each value whose look promises that, and changes no other."""

import pytest

from sqldecomp.documents.casts import is_rounded
from sqldecomp.documents.columns import whole_document
from sqldecomp.documents.looks import Look, looks_read
from sqldecomp.documents.walk import Walk
from sqldecomp.model.columns import Column
from sqldecomp.model.outputs.typed import Form, Output, Spelling
from sqldecomp.model.values import Type
from sqldecomp.publish.models.values import TypedValues
from sqldecomp.sources.connections import Access, connect
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.render import render
from tests.support import EMULATED, ENGINES, engine_cases
from tests.support.meanings import Number, exact_rows, is_same, written

NUMBERS = f"""
0 -0 7 -12 5.0 0.1 -19.99 0.0001 0.00000001 12345678.9 100000000000000.0 0.123456789 0.1234567891
1.50 999999999999999 9007199254740993 9223372036854775807 -9223372036854775807 9223372036854775808
0.30000000000000004 1234567.1234567891 1e3 1E+3 2.5e-10 1.5e-11 1e-19 1e22 1.5e300 4e-290
1709289000 1709289000123 1709289000123456 1709289000.5 1709289000.123456 4709289000 17092890001
-9223372036854775809 123456789012345678901 {"9" * 38} {"12" * 19}3 123456789012.123456789012
0.1234567890123456789012 0.00012345678901234567 {"12" * 14}.5
"""
TEXTS = [
    *("", " ", "x", "true", "True", "true ", "false", "null", "NaN", "Infinity", "-", "1e999"),
    *(
        "007",
        "+1",
        "1.",
        ".5",
        " 1",
        "1 ",
        "1\n",
        "1,5",
        "0x1F",
        "1_000",
        "١٢",
        "1.2.3",
        "{",
        "[1]",
    ),
    *("2024-02-29", "2023-02-29", "2024-13-01", "0000-00-00", "0001-01-01", "9999-12-31"),
    *("2024-03-01\n", "2024-03-01T10:30", "2024-03-01 10:30:00", "2024-03-01T10:30:00.123456789"),
    *("2024-02-30 10:30:00", "2024-03-01T24:00:00", "2024-03-01T10:30:60", "2024-03-01T25:00:00Z"),
    *(
        "9999-12-31 23:59:59",
        "0001-01-01T00:00:00Z",
        "0000-00-00 00:00:00",
        "1969-12-31T23:59:59.5Z",
    ),
    *("2024-03-01T10:30:00Z", "2024-03-01T10:30:00.999999999+05:30", "2024-03-01T10:30:00-0030"),
    *("2024-03-01T10:30:00+02", "2024-03-01T10:30:00+99:99", "2024-03-01T10:30:00+1:2:3:4"),
    *("2023-02-29T00:00:00Z", "2024-03-01 10:30:00 UTC", "2024-03-01 10:30:00.25 +0200"),
    *("2024-03-01 10:30:00 CET", "Fri, 01 Mar 2024 10:30:00 GMT", "Fri, 1 Mar 2024 10:30:00 -0500"),
    *("Fri, 30 Feb 2024 10:30:00 GMT", "Fri, 01 mar 2024 10:30:00 GMT", "1709289000.1.2"),
]
SPELLINGS = {
    Form.TIMESTAMP: (Spelling.DATE,),
    Form.TIMESTAMPTZ: (Spelling.DATE, Spelling.ZONE_APART, Spelling.MAIL, Spelling.EPOCH),
}
OUTPUTS = [
    Output(
        name=f"as_{form}",
        form=form,
        key=(),
        routes=(("payload", "v"),),
        spellings=SPELLINGS.get(form, ()),
        exact=True,
    )
    for form in Form
    if not form.is_json and form is not Form.ROUNDED
]
PAST_A_DOUBLE = [
    "123456789012.123456789012",
    "0.1234567890123456789012",
    "12" * 14 + ".5",
    "9" * 38,
]


def looks_and_cells(engine, values):
    """Walk a document for each value, and store what a column of each form reads of it."""
    type_ = {"postgres": "JSONB"}.get(engine.dialect, "TEXT")
    rows = [(n, written({"v": value})) for n, value in enumerate(values)]
    engine.create("texts", {"id": "INTEGER", "payload": type_}, rows)
    dialect = get_dialect(engine.dialect)
    name, table = dialect.stored("payload"), build.working("texts")
    column = Column(name=name, type=Type.OTHER, engine_type=type_, base=name, presence="", group="")
    document = json_paths.document(whole_document(column), dialect)

    walk = Walk(dialect, ["id"], build.string("payload"))
    start = [build.alias(build.number(1), "times"), build.alias(document, "node")]
    started = walk.started(build.select([build.ref("id"), *start], table))
    walked = walk.typed(walk.finished(started, 1))
    judged = build.select(build.refs(["id", "member", "look"]), build.subquery(walked, "found"))
    with connect(engine.source, Access.READ, None) as session, session.transaction():
        looks = {int(n): Look(int(look)) for n, key, look in session.fetch(judged) if key == "v"}

    typed = TypedValues(OUTPUTS, OUTPUTS, {"payload": document}, ["id", "payload"], dialect)
    cells = [build.ref("id"), *(build.alias(typed.value(o), o.name) for o in OUTPUTS)]
    query = typed.parsed.over(build.select(build.refs(["id", "payload"]), table), cells, "source")
    # A statement that writes is the strictest.
    engine.run(f"CREATE TABLE cells{engine.table_options} AS {render(query, dialect)}")
    return [(values[row["id"]], looks[row["id"]], row) for row in exact_rows(engine, "cells")]


@pytest.mark.parametrize("name", engine_cases(ENGINES) + EMULATED)
def test_a_column_reads_what_its_looks_promise(name, request):
    values = [True, False, *map(Number, NUMBERS.split()), *NUMBERS.split(), *TEXTS]
    found = looks_and_cells(request.getfixturevalue(name), values)
    assert len(found) == len(values)
    rounds = is_rounded(Form.LONG_DECIMAL, get_dialect(name))

    def is_right(value, look, cell, output):
        if cell is None and rounds and value in map(Number, PAST_A_DOUBLE):
            return output.form is not Form.TEXT  # One walk sees only the double that is left.
        if cell is None:
            return look not in looks_read(output.form, output.spellings)
        return is_same(value, cell, output.form)

    faults = [
        (value, look.name, output.name, row[output.name])
        for value, look, row in found
        for output in OUTPUTS
        if not is_right(value, look, row[output.name], output)
    ]
    assert not faults, "\n".join(map(repr, faults))
