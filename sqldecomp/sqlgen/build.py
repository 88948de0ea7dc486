"""Small constructors for sqlglot trees. They never parse text, and never copy their arguments."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence

from sqlglot import exp

from sqldecomp.batches import batched

Expr = exp.Expr
FAN_OUT = 8
"""The most tests in one CASE of a staircase."""
_MAX_CHAIN = 50
"""Engines limit an expression's depth, and each step of a chain is one more level."""


def name(text: str) -> exp.Identifier:
    """A user's name, always quoted: left bare, `order` is a keyword and `MixEd` is folded."""
    return exp.Identifier(this=text, quoted=True)


def column(text: str) -> exp.Column:
    return exp.Column(this=name(text))


def columns(texts: Iterable[str]) -> list[Expr]:
    return [column(text) for text in texts]


def own(text: str) -> exp.Identifier:
    """One of our own working names, which are safe without quotes."""
    return exp.Identifier(this=text, quoted=False)


def ref(text: str) -> exp.Column:
    return exp.Column(this=own(text))


def refs(texts: Iterable[str], changed: Mapping[str, Expr] | None = None) -> list[Expr]:
    """Our own columns, with the `changed` values in place of those of the same name."""
    return [alias(changed[t], t) if changed and t in changed else ref(t) for t in texts]


def working(text: str) -> exp.Table:
    """One of our own working tables."""
    return exp.Table(this=own(text))


def field(table: str, text: str) -> exp.Column:
    """A column of one of our own working tables."""
    return exp.Column(this=own(text), table=own(table))


def alias(expression: Expr, text: str) -> exp.Alias:
    return exp.Alias(this=expression, alias=own(text))


def named(expression: Expr, text: str) -> exp.Alias:
    """An alias that users will see, and so is quoted."""
    return exp.Alias(this=expression, alias=name(text))


def number(value: int | float | str) -> exp.Literal:
    return exp.Literal(this=str(value), is_string=False)


def string(text: str) -> exp.Literal:
    return exp.Literal(this=text, is_string=True)


def string_or_null(text: str | None) -> Expr:
    return cast(exp.Null(), exp.DType.TEXT) if text is None else string(text)


def table(table_name: str, schema: str | None = None, catalog: str | None = None) -> exp.Table:
    return exp.Table(
        this=name(table_name),
        db=name(schema) if schema else None,
        catalog=name(catalog) if catalog else None,
    )


def strings(texts: Iterable[str]) -> exp.Array:
    return exp.Array(expressions=[string(text) for text in texts])


def table_function(function: str, argument: Expr, options: Mapping[str, Expr]) -> exp.Table:
    settings = [exp.EQ(this=ref(key), expression=value) for key, value in options.items()]
    return exp.Table(this=call(function, argument, *settings))


def cast(expression: Expr, to: exp.DType) -> exp.Cast:
    return exp.Cast(this=expression, to=exp.DataType(this=to))


def big_integer(total: Expr) -> exp.Cast:
    """A sum of counts, which some engines would go on with as a slow decimal."""
    return cast(total, exp.DType.BIGINT)


def double(value: float) -> exp.Cast:
    """A number that no engine takes for a decimal."""
    return cast(string(repr(value)), exp.DType.DOUBLE)


def call(function: str, *arguments: Expr) -> exp.Anonymous:
    return exp.Anonymous(this=function, expressions=list(arguments))


def equals(expression: Expr, value: int) -> Expr:
    return exp.EQ(this=expression, expression=number(value))


def same(one: Expr, other: Expr) -> Expr:
    return exp.EQ(this=one, expression=other)


def at_least(expression: Expr, value: int) -> Expr:
    return exp.GTE(this=expression, expression=number(value))


def between(expression: Expr, low: int | float, high: int | float) -> Expr:
    if low == high:
        return exp.EQ(this=expression, expression=number(low))
    return exp.Between(this=expression, low=number(low), high=number(high))


def among(expression: Expr, texts: Sequence[str]) -> Expr:
    if len(texts) == 1:
        return same(expression, string(texts[0]))
    return exp.In(this=expression, expressions=[*map(string, texts)])


def is_null(expression: Expr) -> Expr:
    return exp.Is(this=expression, expression=exp.Null())


def not_null(expression: Expr) -> Expr:
    return exp.Is(this=expression, expression=exp.Null(), negate=True)


def when(test: Expr, then: Expr, otherwise: Expr | None = None) -> Expr:
    return case([(test, then)], otherwise)


def case(
    branches: Iterable[tuple[Expr, Expr]], otherwise: Expr | None = None, of: Expr | None = None
) -> Expr:
    ifs = [exp.If(this=test, true=then) for test, then in branches]
    if not ifs:
        return exp.Null() if otherwise is None else otherwise
    return exp.Case(this=of, ifs=ifs, default=otherwise)


def staircase(value: Callable[[], Expr], bounds: Sequence[Expr], outputs: Sequence[Expr]) -> Expr:
    """The output of the first bound that the value is at most, or else the last output."""
    if len(bounds) > FAN_OUT:
        # Nested, a row meets a few comparisons and not half of all.
        size = -(-len(outputs) // FAN_OUT)
        parts = zip(batched([*bounds, exp.Null()], size), batched(outputs, size), strict=True)
        outputs = [staircase(value, steps[:-1], inner) for steps, inner in parts]
        bounds = bounds[size - 1 :: size]
    tests = [exp.LTE(this=value(), expression=bound) for bound in bounds]
    return case(zip(tests, outputs, strict=False), outputs[-1])


def all_of(parts: Sequence[Expr]) -> Expr:
    """One flat AND. Nested parentheses overflow the engines' parsers."""
    return exp.and_(*parts, copy=False, wrap=False) if parts else exp.true()


def any_of(parts: Sequence[Expr]) -> Expr:
    """An OR in parentheses, so that it can stand inside an AND."""
    if len(parts) < 2:
        return parts[0] if parts else exp.false()
    if len(parts) > _MAX_CHAIN:
        parts = [any_of(batch) for batch in batched(parts, _MAX_CHAIN)]
    return exp.Paren(this=exp.or_(*parts, copy=False, wrap=False))


def total(parts: Sequence[Expr]) -> Expr:
    """The sum of the parts. Many are added in halves."""
    if len(parts) > _MAX_CHAIN:
        halves = parts[: len(parts) // 2], parts[len(parts) // 2 :]
        parts = [exp.Paren(this=total(half)) for half in halves]
    return functools.reduce(lambda left, right: exp.Add(this=left, expression=right), parts)


def extreme(function: str, values: Sequence[Expr]) -> Expr:
    """LEAST or GREATEST of values that are not NULL. sqlglot's own would guard against NULL."""
    return values[0] if len(values) == 1 else call(function, *values)


def count(where: Expr | None = None) -> Expr:
    return exp.Count(this=exp.Star() if where is None else when(where, number(1)))


def ascending(expression: Expr) -> exp.Ordered:
    return exp.Ordered(this=expression, nulls_first=False)


def descending(expression: Expr) -> exp.Ordered:
    return exp.Ordered(this=expression, desc=True, nulls_first=False)


def subquery(query: Expr, text: str) -> exp.Subquery:
    return exp.Subquery(this=query, alias=exp.TableAlias(this=own(text)))


def select(
    expressions: Sequence[Expr],
    source: Expr | None = None,
    *,
    where: Expr | None = None,
    group: Sequence[Expr] = (),
    order: Sequence[Expr] = (),
) -> exp.Select:
    return exp.Select(
        expressions=list(expressions),
        from_=None if source is None else exp.From(this=source),
        where=None if where is None else exp.Where(this=where),
        group=exp.Group(expressions=list(group)) if group else None,
        order=exp.Order(expressions=list(order)) if order else None,
    )


def adding(outputs: Sequence[Expr], rows: Expr, text: str) -> exp.Select:
    """A query's rows with some more columns."""
    return select([exp.Star(), *outputs], subquery(rows, text))


def grouped(keys: Sequence[str], figures: Sequence[Expr], source: Expr) -> exp.Select:
    """Some of our own columns, and these aggregates for each of their groups."""
    return select([*refs(keys), *figures], source, group=refs(keys))


def union_all(queries: Sequence[Expr]) -> Expr:
    combined = queries[0]
    for query in queries[1:]:
        combined = exp.Union(this=combined, expression=query, distinct=False)
    return combined


def constants(
    rows: Iterable[Sequence[int | str | None]], text: str, headings: Sequence[str]
) -> Expr:
    """A small table of integers and texts."""

    def constant(cell: int | str | None) -> Expr:
        return string_or_null(cell) if isinstance(cell, str | None) else number(cell)

    return exp.Values(
        expressions=[exp.Tuple(expressions=[*map(constant, row)]) for row in rows],
        alias=exp.TableAlias(this=own(text), columns=[*map(own, headings)]),
    )


def drop(table: exp.Table, kind: str = "VIEW") -> Expr:
    return exp.Drop(tables=[table.copy()], kind=kind)
