"""SQL that users wrote: --where, --query, --add and the names of tables.

In its own dialect it stays text, because parsing and regenerating can change its meaning
(XMLTABLE loses FOR ORDINALITY). It is parsed only to carry it to another dialect.
"""

import re
from collections.abc import Sequence
from itertools import product

import sqlglot
from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from sqldecomp.errors import InputError
from sqldecomp.model.tree import Tree
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import render

_MOST_BARE_TOKENS = 10


def clean(text: str, dialect: Dialect, what: str) -> str:
    """The text without comments or a closing semicolon, checked to stay inside parentheses."""
    # At the very start, a column named `call` or `show` would be taken for a command.
    text = f"({text}"
    try:
        tokens = sqlglot.tokenize(text, dialect=dialect.syntax)[1:]
    except sqlglot.errors.TokenError:
        raise InputError(f"{what} has a quote or comment that is never closed; close it") from None
    while tokens and tokens[-1].token_type is TokenType.SEMICOLON:
        tokens.pop()
    if not tokens:
        raise InputError(f"{what} is empty; write some SQL, or leave it out")

    pieces, depth, end = [], 0, tokens[0].start
    for token in tokens:
        if token.token_type is TokenType.SEMICOLON:
            raise InputError(f"{what} holds several statements; keep one")
        depth += (token.token_type is TokenType.L_PAREN) - (token.token_type is TokenType.R_PAREN)
        if depth < 0:
            break
        gap = text[end : token.start]
        if "--" in gap or "/*" in gap:
            gap = "\n" if "\n" in gap else " "
        pieces += [gap, text[max(token.start, end) : token.end + 1]]
        end = token.end + 1
    if depth:
        raise InputError(f"the parentheses of {what} do not match; balance them")
    return "".join(pieces)


def embed(text: str, written_in: Dialect, dialect: Dialect, what: str) -> Expr:
    """The user's SQL as a tree for `dialect`."""
    text = clean(text, written_in, what)
    if dialect is written_in:
        return exp.Var(this=text)
    if (in_brackets := parsed(text, written_in)) is None:
        raise _untranslatable(what, "it could not be parsed", dialect)
    tree: Expr = in_brackets.this
    for function in tree.find_all(exp.Anonymous):
        raise _untranslatable(what, f"{function.name}() has no known equivalent", dialect)
    for name in tree.find_all(exp.Identifier):
        if name.quoted:
            name.set("this", dialect.carried(name.name, written_in))
    return tree


def parsed(text: str, dialect: Dialect) -> Expr | None:
    """Parse clean SQL, if sqlglot can, to look at it. Its positions count an opening bracket."""
    try:
        tree: Expr = sqlglot.parse_one(f"({text})", dialect=dialect.syntax)
    except sqlglot.errors.SqlglotError:
        return None
    return tree


def with_parts_replaced(text: str, changes: Sequence[tuple[Expr, Expr]], dialect: Dialect) -> str:
    """Replace nodes of the `parsed` text, and keep every other character."""
    spans = {span: new for old, new in changes if (span := _span(old, f"({text})", dialect))}
    end = len(text)
    for (start, stop), new in sorted(spans.items(), key=lambda item: item[0], reverse=True):
        if stop - 1 <= end:  # A part of a part that was replaced has gone with it.
            text, end = text[: start - 1] + render(new, dialect) + text[stop - 1 :], start - 1
    return text


def _span(node: Expr, text: str, dialect: Dialect) -> tuple[int, int] | None:
    """Find a node's text. Only names and literals have positions, so widen until it parses."""
    tokens = sqlglot.tokenize(text, dialect=dialect.syntax)
    starts = {part.meta.get("start") for part in node.walk()}
    known = [index for index, token in enumerate(tokens) if token.start in starts]
    margins = sorted(product(range(_MOST_BARE_TOKENS), repeat=2), key=sum)
    for before, after in margins if known else ():
        first, last = known[0] - before, known[-1] + after
        if first > 0 and last < len(tokens) - 1:
            start, stop = tokens[first].start, tokens[last].end + 1
            if (found := parsed(text[start:stop], dialect)) and found.this == node:
                return start, stop
    return None


def _untranslatable(what: str, reason: str, dialect: Dialect) -> InputError:
    return InputError(
        f"{what} can't be translated to {dialect.title}: {reason}; run split on that engine"
    )


def name_parts(text: str, dialect: Dialect) -> list[str]:
    """`schema.table` or `"my schema"."my.table"`, taken apart."""
    parts = [dialect.stored(part) for part in text.split(".")]
    if '"' in text or "`" in text:
        try:
            found = exp.to_table(text, dialect=dialect.syntax).parts
            parts = [p.name if p.args.get("quoted") else dialect.stored(p.name) for p in found]
        except (sqlglot.errors.SqlglotError, ValueError):
            parts = []
    return parts if 0 < len(parts) <= 3 and all(parts) else [text]


def names_in(text: str | None, dialect: Dialect) -> set[str]:
    """The names and keywords in clean SQL, in lower case."""
    tokens = sqlglot.tokenize(f"({text or ''})", dialect=dialect.syntax)
    return {token.text.casefold() for token in tokens if token.token_type is not TokenType.STRING}


def columns_in(text: str | None, tree: Tree, dialect: Dialect) -> set[str]:
    """Name the table's columns that clean SQL reads: of a document, the keys that it spells."""
    names, spelled = names_in(text, dialect), (text or "").casefold()
    read = {name for name in tree.source.columns if name.casefold() in names}
    keys = [c for c in tree.columns if c.base in read and c.steps]
    keys = [
        c for c in keys if re.search(rf"(?<!\w){re.escape(c.steps[-1].casefold())}(?!\w)", spelled)
    ]
    return (read - {key.base for key in keys}) | {key.name for key in keys}
