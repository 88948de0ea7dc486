"""SQL that users wrote: --where, --query and the names of tables.

In its own dialect it stays text, because parsing and regenerating can change its meaning
(XMLTABLE loses FOR ORDINALITY). It is parsed only to carry it to another dialect.
"""

import sqlglot
from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from sqldecomp.errors import InputError
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect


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
    try:
        tree: Expr = sqlglot.parse_one(f"({text})", dialect=written_in.syntax).this
    except sqlglot.errors.ParseError:
        raise _untranslatable(what, "it could not be parsed", dialect) from None
    for function in tree.find_all(exp.Anonymous):
        raise _untranslatable(what, f"{function.name}() has no known equivalent", dialect)
    for name in tree.find_all(exp.Identifier):
        if name.quoted:
            name.set("this", dialect.carried(name.name, written_in))
    return tree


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
