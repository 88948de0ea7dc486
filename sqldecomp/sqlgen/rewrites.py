"""Where sqlglot's SQL is wrong for an engine. A profile names the functions here that it needs.

Each gets every node of a statement, and changes it or returns its replacement.
"""

import functools
import re
from dataclasses import replace

from sqlglot import exp

from sqldecomp.errors import InputError
from sqldecomp.model import names
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect

_NO_LIMIT = 2**63 - 1
_MAX_NESTED = 5
_EXTREMES = {"LEAST": "MIN", "GREATEST": "MAX"}


def rewritten(statement: Expr, dialect: Dialect) -> Expr:
    rewrites = [globals()[name] for name in dialect.rewrites]
    if not rewrites:
        return statement
    holder = exp.Paren(this=statement)
    # Children first, so that a rewrite may move them into a new node.
    for node in reversed(list(statement.walk())):
        for rewrite in rewrites:
            if (new := rewrite(node, dialect)) is not None:
                node.replace(new)
    result: Expr = holder.this.pop()
    return result


@functools.cache
def without_rewrites(dialect: Dialect) -> Dialect:
    """Give the profile for a statement that is `rewritten` already."""
    return replace(dialect, rewrites=())


def constants_by_position(node: Expr, dialect: Dialect) -> Expr | None:
    """VALUES can't name its columns."""
    if not isinstance(node, exp.Values) or not node.alias_column_names:
        return None
    named = [
        build.alias(build.ref(f"column{place}"), name)
        for place, name in enumerate(node.alias_column_names, start=1)
    ]
    rows = exp.Subquery(this=exp.Values(expressions=node.expressions))
    return build.subquery(build.select(named, rows), node.alias)


def deep_subqueries_as_ctes(node: Expr, dialect: Dialect) -> None:
    """The parser's stack holds only about a dozen subqueries inside each other."""
    if not isinstance(node, exp.Select) or node.parent_select or isinstance(node.parent, exp.Union):
        return
    nested = [s for s in node.find_all(exp.Subquery) if isinstance(s.parent, exp.From) and s.alias]
    nested = [s for s in nested if not s.find_ancestor(exp.CTE, exp.Where)]
    if len(nested) <= _MAX_NESTED:
        return
    steps: list[exp.CTE] = []
    for subquery in reversed(nested):
        name = f"sqldecomp_step{len(steps)}"
        steps.append(exp.CTE(this=subquery.this, alias=exp.TableAlias(this=build.own(name))))
        subquery.replace(exp.Table(this=build.own(name), alias=subquery.args["alias"]))
    node.set("with_", exp.With(expressions=[*node.ctes, *steps]))


def constants_as_arrays(node: Expr, dialect: Dialect) -> Expr | None:
    """VALUES would become a UNION with a query for each row."""
    if not isinstance(node, exp.Values) or not node.alias_column_names:
        return None
    columns = zip(*(row.expressions for row in node.expressions), strict=True)
    first, *others = (
        build.alias(exp.Array(expressions=list(cells)), name)
        for cells, name in zip(columns, node.alias_column_names, strict=True)
    )
    outputs: list[Expr] = [*map(build.ref, node.alias_column_names)]
    if isinstance(node.parent, exp.Join) and node.parent.side:
        # Where an outer join finds no row, a column that can't be NULL gets 0 or ''.
        outputs = [build.alias(build.call("toNullable", own), own.name) for own in outputs]
    rows = build.select(outputs, build.table("one", "system"))
    rows.append("joins", exp.Join(this=first, expressions=others, kind="ARRAY"))
    return build.subquery(unshadowed_columns(rows, dialect) or rows, node.alias)


def signed_counts(node: Expr, dialect: Dialect) -> Expr | None:
    """A count is unsigned, and no type holds both that and a signed sum."""
    if not isinstance(node, exp.Count) or isinstance(node.parent, exp.Window | exp.Filter):
        return None
    return build.call("toInt64", exp.Count(**node.args))


def searched_cases(node: Expr, dialect: Dialect) -> None:
    """`CASE x WHEN` is looked up by rules of its own, which differ from `=` for NULL and floats."""
    if isinstance(node, exp.Case) and (subject := node.args.get("this")):
        node.set("this", None)
        plain = subject if isinstance(subject, exp.Column) else exp.Paren(this=subject)
        for branch in node.args["ifs"]:
            branch.set("this", build.same(plain.copy(), branch.this))


def distinct_or_null(node: Expr, dialect: Dialect) -> Expr | None:
    """IS DISTINCT FROM does not read a constant as the column's type, as `<>` does."""
    if not isinstance(node, exp.NullSafeNEQ) or node.expression.find(exp.Column, exp.Null):
        return None
    missing = exp.Is(this=node.this.copy(), expression=exp.Null())
    return build.any_of([exp.NEQ(**node.args), missing])


def doubles_as_numbers(node: Expr, dialect: Dialect) -> Expr | None:
    """A cast from text takes a short cut, and may miss the nearest double. A literal does not."""
    if not isinstance(node, exp.Cast) or not node.to.is_type(exp.DType.DOUBLE):
        return None
    is_number = node.this.is_string and re.fullmatch(r"-?\d+(\.\d+|[\d.]*e[+-]?\d+)", node.name)
    return exp.Paren(this=build.number(node.name)) if is_number else None


def nullable_neighbours(node: Expr, dialect: Dialect) -> None:
    """Past the last row, LEAD gives 0 or '' for a type that can't be NULL. So does LAG."""
    if isinstance(node, exp.Window) and isinstance(function := node.this, exp.Lead | exp.Lag):
        function.set("this", build.call("toNullable", function.this))


def lower_as_utf8(node: Expr, dialect: Dialect) -> Expr | None:
    """LOWER knows only ASCII."""
    return build.call("lowerUTF8", node.this) if isinstance(node, exp.Lower) else None


def unshadowed_columns(node: Expr, dialect: Dialect) -> Expr | None:
    """An alias hides a column of its name in the whole SELECT, as in `SUM(n) AS n, MAX(n)`.

    So the outputs get their names from one more SELECT around it.
    """
    # Beside a star, no alias has a column's name.
    if not isinstance(node, exp.Select) or node.is_star:
        return None
    aliases = {e.alias for e in node.expressions if e.alias}
    if not aliases or aliases.isdisjoint(used := _names_read(node)):
        return None
    inner, outputs = exp.Select(**node.args), []
    order = inner.args.get("order")
    hidden = []
    for place, output in enumerate(inner.expressions):
        working = names.unused(f"output_{place}", used)
        name = output.this if isinstance(output, exp.Column) else output.args.get("alias")
        for key in order.expressions if order and output.alias else ():
            if isinstance(key.this, exp.Column) and key.this.name == output.alias:
                key.set("this", build.ref(working))
        renamed = build.ref(working)
        outputs.append(exp.Alias(this=renamed, alias=name.copy()) if name else renamed)
        hidden.append(build.alias(output.unalias(), working))
    inner.set("expressions", hidden)
    return build.select(outputs, build.subquery(inner, "unnamed"))


def _names_read(select: exp.Select) -> set[str]:
    """List the bare columns of a SELECT's own clauses, and every word of the user's SQL there."""
    found: set[str] = set()
    parts = (p for p in select.iter_expressions() if p.arg_key not in ("from_", "with_", "order"))
    for part in parts:
        for node in part.walk(prune=lambda node: isinstance(node, exp.Query)):
            if isinstance(node, exp.Column) and not node.table:
                found.add(node.name)
            elif isinstance(node, exp.Var):
                found.update(re.findall(r"\w+", node.name))
    return found


def least_as_min(node: Expr, dialect: Dialect) -> None:
    if isinstance(node, exp.Anonymous) and node.name in _EXTREMES:
        node.set("this", _EXTREMES[node.name])


def floor_as_ceiling(node: Expr, dialect: Dialect) -> Expr | None:
    """SQLAlchemy replaces FLOOR with Python's, which fails on NULL."""
    if not isinstance(node, exp.Floor):
        return None
    return exp.Paren(this=exp.Neg(this=exp.Ceil(this=exp.Neg(this=exp.Paren(this=node.this)))))


def offset_with_limit(node: Expr, dialect: Dialect) -> None:
    if isinstance(node, exp.Select) and node.args.get("offset") and not node.args.get("limit"):
        node.limit(_NO_LIMIT, copy=False)


def distinct_in_parentheses(node: Expr, dialect: Dialect) -> Expr | None:
    """Under HIGH_NOT_PRECEDENCE, `NOT a <=> b` negates only `a`."""
    if not isinstance(node, exp.NullSafeNEQ):
        return None
    return exp.Not(this=exp.Paren(this=exp.NullSafeEQ(**node.args)))


def no_substitution(node: Expr, dialect: Dialect) -> Expr | None:
    """`${name}` is replaced by a setting before the statement is parsed, even inside quotes."""
    if not isinstance(node, exp.Literal | exp.Identifier) or "${" not in node.name:
        return None
    if isinstance(node, exp.Identifier):
        raise InputError(
            f"{dialect.title} would take part of the name {node.name!r} for a variable; "
            "rename it, or leave it out with --exclude"
        )
    return exp.Var(this=node.sql(dialect.syntax).replace("${", "$\\u007B"))


def exponent_as_double(node: Expr, dialect: Dialect) -> Expr | None:
    """Even with an exponent, a bare number can be taken for a decimal, and overflow it."""
    if not isinstance(node, exp.Literal) or node.is_string or "e" not in node.name:
        return None
    return build.cast(build.string(node.name), exp.DType.DOUBLE)


def framed_sums(node: Expr, dialect: Dialect) -> None:
    """A running sum must state its frame. Ours run over distinct values, so ROWS is right."""
    is_sum = isinstance(node, exp.Window) and isinstance(node.this, exp.Sum)
    if is_sum and node.args.get("order") and not node.args.get("spec"):
        frame = {"start": "UNBOUNDED", "start_side": "PRECEDING", "end": "CURRENT ROW"}
        node.set("spec", exp.WindowSpec(kind="ROWS", **frame))


def sums_with_nulls_first(node: Expr, dialect: Dialect) -> None:
    """A running sum can't put NULLs last. In ours, the NULLs add nothing."""
    if isinstance(node, exp.Window) and isinstance(node.this, exp.Sum):
        for key in node.find_all(exp.Ordered):
            key.set("nulls_first", True)


def comment_as_option(node: Expr, dialect: Dialect) -> Expr | None:
    if not isinstance(node, exp.SchemaCommentProperty):
        return None
    return exp.Property(this=exp.Var(this="description"), value=node.this)


def join_as_array(node: Expr, dialect: Dialect) -> Expr | None:
    """There is no CONCAT_WS."""
    if not isinstance(node, exp.ConcatWs):
        return None
    separator, *texts = node.expressions
    return exp.ArrayToString(this=exp.Array(expressions=texts), expression=separator)


def column_before_table(node: Expr, dialect: Dialect) -> None:
    """A bare column that has its table's name would mean the whole row."""
    if isinstance(node, exp.Column) and not node.table and (select := node.parent_select):
        source = select.args.get("from_")
        if source and source.this.alias_or_name.lower() == node.name.lower():
            node.set("table", node.this.copy())


def count_if_as_case(node: Expr, dialect: Dialect) -> Expr | None:
    """There is no COUNT_IF."""
    return build.count(node.this) if isinstance(node, exp.CountIf) else None
