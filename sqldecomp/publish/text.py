"""Users' text, made safe to print."""

from sqldecomp.model.conditions import Condition
from sqldecomp.model.tree import Tree
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.predicates import predicate
from sqldecomp.sqlgen.render import render


def printable(text: str) -> str:
    """The text with control characters spelled out, so that data can't drive the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def condition_text(tree: Tree, condition: Condition) -> str:
    """The condition as people read it: SQL, but with a JSON path's name for its expression."""
    return condition_sql(tree, condition.by_name())


def condition_sql(tree: Tree, condition: Condition) -> str:
    dialect = get_dialect(tree.source.dialect)
    return render(predicate(condition, dialect), dialect)
