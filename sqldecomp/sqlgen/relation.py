"""The rows in scope: a table or a query, and the user's condition on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from sqldecomp.model.rules import Rule
from sqldecomp.model.tree import Source
from sqldecomp.sqlgen import build, usersql
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect, get_dialect
from sqldecomp.sqlgen.predicates import clause_predicate

_SAMPLE = "sqldecomp_sample"
_CARRIED = "row_times"


@dataclass(frozen=True)
class Weight:
    """How many rows each stored row stands for. Without a value, it adds nothing to any SQL."""

    value: Expr | None = None

    @staticmethod
    def of(column: Expr) -> "Weight":
        return Weight(build.cast(column, exp.DType.BIGINT))

    def __bool__(self) -> bool:
        return self.value is not None

    def outputs(self) -> list[exp.Alias]:
        """Build what a subquery must select to hand the weight on."""
        return [] if self.value is None else [build.alias(self.value.copy(), _CARRIED)]

    @property
    def names(self) -> list[str]:
        """The names of the `outputs`."""
        return [_CARRIED] * bool(self)

    @property
    def carried(self) -> "Weight":
        """The weight, as read from a subquery that has its `outputs`."""
        return Weight(build.ref(_CARRIED)) if self else self

    def count(self, where: Expr | None = None) -> Expr:
        """Build the aggregate that counts rows."""
        if self.value is None:
            return build.count(where)
        value = self.value.copy()
        rows = exp.Sum(this=value if where is None else build.when(where, value))
        return build.cast(exp.Coalesce(this=rows, expressions=[build.number(0)]), exp.DType.BIGINT)

    def sum(self, amount: Expr) -> Expr:
        """Build the aggregate that adds an amount once for each row."""
        if self.value is not None:
            amount = exp.Mul(this=exp.Paren(this=amount), expression=self.value.copy())
        return exp.Sum(this=amount)


UNWEIGHTED = Weight()


@dataclass(frozen=True)
class Relation:
    dialect: Dialect
    table: Expr
    scope: tuple[Expr, ...] = ()
    draw: Expr | None = None
    """For a sample that could not be stored: the query that draws it in each statement."""
    seeded: bool = False
    """The draw repeats only if the session's random numbers are seeded before it."""
    weight: Weight = UNWEIGHTED
    stored: bool = False
    """It is a table, and not a view, a query or a file, which each scan would work through."""

    @staticmethod
    def drawn_by(query: Expr, dialect: Dialect, seeded: bool) -> "Relation":
        return Relation(dialect, exp.Table(this=build.own(_SAMPLE)), draw=query, seeded=seeded)

    @staticmethod
    def of(source: Source, dialect: Dialect, table: Expr | None = None) -> "Relation":
        """A tree's source in any dialect, read from `table` if one is given."""
        origin = get_dialect(source.dialect)
        if table is None and source.query:
            query = usersql.embed(source.query, origin, dialect, "--query")
            named = exp.TableAlias(this=build.name(source.table))
            table = exp.Subquery(this=query, alias=named)
            if isinstance(query, exp.Var):
                # Some of sqlglot's dialects look inside a subquery, and can't inside text.
                table = exp.Table(this=exp.Paren(this=query), alias=named)
        elif table is None:
            table = build.table(source.table, source.schema, source.catalog)
        if source.where is None:
            return Relation(dialect, table)
        scope = usersql.embed(source.where, origin, dialect, "--where")
        return Relation(dialect, table, (exp.Paren(this=scope),))

    def narrowed(self, test: Expr) -> "Relation":
        return replace(self, scope=(*self.scope, test))

    def where(self, rule: Rule = ()) -> Expr:
        """The scope and the rule, as one predicate."""
        scope = [part.copy() for part in self.scope]
        return build.all_of(scope + [clause_predicate(clause, self.dialect) for clause in rule])

    def select(self, expressions: Sequence[Expr], rule: Rule = ()) -> exp.Select:
        where = self.where(rule) if self.scope or rule else None
        return build.select(expressions, self.table.copy(), where=where)

    def empty(self, expressions: Sequence[Expr]) -> exp.Select:
        """A query that is planned and typed, but reads nothing."""
        return self.select(expressions).where(exp.false(), copy=False)

    def complete(self, statement: Expr) -> Expr:
        """The statement, with the sample that it reads. Drawn once, all its uses agree."""
        if self.draw is not None:
            name = exp.TableAlias(this=build.own(_SAMPLE))
            once = self.dialect.materialized_ctes or None
            drawn = exp.CTE(this=self.draw.copy(), alias=name, materialized=once)
            statement.set("with_", exp.With(expressions=[drawn]))
        return statement


def computed_once(query: exp.Select, name: str, dialect: Dialect) -> Expr:
    """A subquery whose expressions the planner will not copy into each place that uses them."""
    if dialect.fence is not None:
        query = query.offset(exp.convert(dialect.fence), copy=False)
    return build.subquery(query, name)
