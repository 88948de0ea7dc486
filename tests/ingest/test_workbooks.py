"""A workbook is read like the CSV file that it would be saved as, and never in part."""

import datetime

import openpyxl
import pytest

import sqldecomp
from tests.support.records import load, write


def save(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")
    return "book.xlsx"


def test_cells_keep_their_values_below_a_title(engine):
    day, noon = datetime.date(2024, 1, 31), datetime.datetime(2024, 1, 31, 12)
    rows = [
        (1, 1.234, "007", True, day, noon, noon.time(), 'a\\"b;\nc'),
        (2, 2, "8", False, None, noon.replace(hour=0), None, "é"),
    ]
    top = [["Sales, 2024"], [], ["n", "x", "code", "flag", "day", "at", "time", "text"]]
    notes = sqldecomp.load(save(sales=top + rows), engine.source).notes
    assert engine.fetch("SELECT * FROM book ORDER BY n") == rows
    assert "title" in " ".join(notes)


def test_several_filled_sheets_need_a_choice(duckdb, cli):
    book = save(Jan=[["n"], [1]], Feb=[["n", "k"], [2, "x"]])
    cli("load", book, duckdb.source).assert_error(2, "Jan, Feb", "--sheet")
    cli("load", book, duckdb.source, "--sheet", "Febr").assert_error(2, "did you mean 'Feb'")
    cli("load", book, duckdb.source, "--sheet", "Sheet").assert_error(2, "empty")
    cli("load", book, duckdb.source, "--sheet", "feb").ok()
    cli("load", book, duckdb.source, "--append").ok()
    assert duckdb.fetch("SELECT * FROM book") == [(2, "x")] * 2
    cli("load", book, duckdb.source, "--sheet", "*", "--replace").ok()
    assert duckdb.fetch("SELECT n, sheet FROM book ORDER BY n") == [(1, "Jan"), (2, "Feb")]


def test_a_decimal_comma_elsewhere_does_not_change_a_number(duckdb):
    load(duckdb, "in/german.csv", "x;y\n1,5;2,5\n")
    book = save(a=[["x", "y"], [1.234, 1]])
    sqldecomp.load(book, duckdb.source, "t", append=True)
    assert duckdb.column("SELECT x FROM t ORDER BY x") == [1.234, 1.5]
    sqldecomp.load(save(a=[["x", "y"], [1.234, "1,5"]]), duckdb.source)
    assert duckdb.column("SELECT x FROM book") == [1.234]


def test_what_is_no_workbook(duckdb):
    with pytest.raises(sqldecomp.InputError, match="no whole workbook"):
        load(duckdb, "a.xlsx", "n\n1\n")
    with pytest.raises(sqldecomp.InputError, match="--sheet is for workbooks"):
        sqldecomp.split(write("a.csv", "n\n1\n"), sheet="a")
