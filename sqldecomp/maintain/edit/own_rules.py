"""Taking in a rule that the user wrote."""

from sqlglot import exp

from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.engines.describe import Described
from sqldecomp.engines.session import Session
from sqldecomp.engines.time_zones import pinned_to_zone
from sqldecomp.errors import DatabaseError, InputError, LockedError, TimedOutError
from sqldecomp.model.rules import Written
from sqldecomp.sqlgen import build, usersql


def own_rule(session: Session, table: Described, name: str, sql: str) -> Written:
    """Return the user's SQL as a clause, once it has run and selected some rows."""
    dialect, what = session.dialect, f"the rule of --add {name}"
    sql = usersql.clean(sql, dialect, what)
    named = usersql.names_in(sql, dialect)
    columns = tuple(column for column in table.names_for_sql if column.casefold() in named)
    _refuse_table_name(sql, table, what)
    relation = table.relation
    try:
        # In a WHERE, as views have it, the database refuses aggregates and windows.
        session.execute(
            relation.select([build.count()], (Written(sql, dialect.name, ()),)).limit(0)
        )
        rule = Written(
            pinned_to_zone(session, sql, (*table.columns, *table.flat)), dialect.name, columns
        )
        [rows, others, every] = count_rules(session, relation, [(rule,), (rule.negated,), ()])
    except (TimedOutError, LockedError):
        raise
    except DatabaseError as error:
        raise InputError(f"check {what}: {error}") from None
    if not columns:
        raise InputError(f'{what}, {sql}, names no column; write NAME=SQL, as in big="n > 9"')
    if not rows:
        raise InputError(f"{what} selects no row; loosen it")
    if rows + others != every:
        raise InputError(f"{what} selects other rows each time; remove anything random from it")
    return rule


def _refuse_table_name(sql: str, table: Described, what: str) -> None:
    """A model reads the model above it, so the table's name means nothing there."""
    tree, own = usersql.parsed(sql, table.relation.dialect), table.source.table.casefold()
    if tree is None or any(t.name.casefold() == own for t in tree.find_all(exp.Table)):
        return
    for column in tree.find_all(exp.Column):
        if column.table.casefold() == own and own not in map(str.casefold, table.source.columns):
            raise InputError(
                f"{what} names its table, which views and models can't; "
                f"write {column.name} without {column.table}"
            )
