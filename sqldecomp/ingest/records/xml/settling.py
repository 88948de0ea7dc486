"""Settling the marks that a reader of XML has left in its documents. Workers need none of this."""

from collections.abc import Collection

from sqldecomp.ingest.records import sql
from sqldecomp.ingest.records.xml.convention import END, NUMERAL, START, Marks
from sqldecomp.sqlgen.build import Expr

_NUMERAL, _START, _END = (rf'"\\u{ord(sign):04}' for sign in (NUMERAL, START, END))
_ANY_PATH = "[0-9a-f]{6}"


def with_lists(document: Expr, marks: Marks) -> Expr:
    """Leave a lone element in its array where its path is a list, and take it out elsewhere."""
    if lists := "|".join(marks.lists):
        document = sql.replaced(document, f'{_START}(?:{lists})",|,{_END}(?:{lists})"', "")
    if len(marks.first) > len(marks.lists):
        document = sql.replaced(document, rf'\[{_START}{_ANY_PATH}",|,{_END}{_ANY_PATH}"\]', "")
    return document


def with_texts(document: Expr, marks: Marks) -> Expr:
    """Leave all that looks like a number in its quotes."""
    return _unmarked(document, [_ANY_PATH] if marks.numbers else [])


def with_numbers(document: Expr, marks: Marks) -> Expr:
    """Take the numbers out of their quotes, except at the paths that have words too."""
    document = _unmarked(document, marks.numbers & marks.words)
    if marks.numbers <= marks.words:
        return document
    return sql.replaced(document, f'{_NUMERAL}{_ANY_PATH}([^"]*)"', r"\1")


def _unmarked(document: Expr, at: Collection[str]) -> Expr:
    return sql.replaced(document, f"{_NUMERAL}(?:{'|'.join(sorted(at))})", '"') if at else document
