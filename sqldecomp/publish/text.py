"""Users' text, made safe to print."""

import re
from collections.abc import Callable

from sqldecomp.model.conditions import Condition
from sqldecomp.model.rules import Clause, rewritten
from sqldecomp.model.tree import Tree
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.predicates import clause_predicate
from sqldecomp.sqlgen.render import render

Quote = Callable[[str], str]
"""Makes a user's text safe to show."""


def printable(text: str) -> str:
    """The text with control characters spelled out, so that data can't drive the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def one_line(sql: str) -> str:
    """Join the lines of the user's SQL, since `printable` would spell out their ends."""
    return sql.replace("\r\n", " ").replace("\n", " ").replace("\t", " ")


def condition_text(tree: Tree, clause: Clause) -> str:
    """The condition as people read it: SQL, but with a JSON path's name for its expression."""
    return condition_sql(tree, *rewritten((clause,), Condition.by_name))


def condition_sql(tree: Tree, clause: Clause) -> str:
    dialect = get_dialect(tree.source.dialect)
    return render(clause_predicate(clause, dialect), dialect)


def code_span(text: str) -> str:
    """Make a code span, in which nothing is markup, a link or a mention."""
    text = printable(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " * (len(fence) > 1 or text != text.strip())
    return f"{fence}{space}{text}{space}{fence}"
