"""A node's name, rule and typed columns, as a tree file has them."""

from collections.abc import Mapping

from msgspec import UNSET, Struct, UnsetType, convert

from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.rules import AnyOf, Clause, NoneOf, Rule, Written
from sqldecomp.model.tree import Basis, Node
from sqldecomp.model.tree_file.typed import SavedOutput
from sqldecomp.model.values import ORDERED, Type, Value, parse

_SAVED_AS_IS = "name", "where", "rest", "basis", "then_by"


class _Value(Struct, omit_defaults=True):
    type: Type
    text: str
    dialect: str | None = None

    def read(self) -> Value:
        return parse(self.type, self.text, self.dialect)


class _Clause(Struct, omit_defaults=True):
    any_of: "list[list[_Clause]] | None" = None
    none_of: "list[list[_Clause]] | None" = None
    sql: str | None = None
    dialect: str | None = None
    columns: tuple[str, ...] | None = None
    column: str | None = None
    only: list[_Value] | None = None
    without: tuple[_Value, ...] = ()
    above: _Value | None = None
    at_most: _Value | None = None
    null: bool | None = None
    folded: bool = False

    @staticmethod
    def of(clause: Clause) -> "_Clause":
        if isinstance(clause, Written):
            return _Clause(sql=clause.sql, dialect=clause.dialect, columns=clause.columns)
        if not isinstance(clause, Condition):
            rules = [*map(_clauses, clause.rules)]
            return _Clause(any_of=rules) if isinstance(clause, AnyOf) else _Clause(none_of=rules)
        return convert(vars(clause) | {"column": clause.column.name}, _Clause, from_attributes=True)

    def read(self, columns: Mapping[str, Column]) -> Clause:
        for joined, rules in ((AnyOf, self.any_of), (NoneOf, self.none_of)):
            if rules is not None:
                return joined(tuple(tuple(c.read(columns) for c in rule) for rule in rules))
        if self.sql is not None:
            if self.dialect is None:
                raise ValueError("a rule of your own does not name its dialect")
            return Written(self.sql, self.dialect, self.columns or ())
        if self.null is None:
            raise ValueError("a condition does not say whether NULL meets it")
        if self.column is None or self.column not in columns:
            raise ValueError(f"a condition names the unknown column {self.column!r}")
        above, at_most = (bound.read() if bound else None for bound in (self.above, self.at_most))
        if any(bound and bound.type not in ORDERED for bound in (above, at_most)):
            raise ValueError(f"a threshold on {self.column!r} is no number or time")
        only = None if self.only is None else tuple(value.read() for value in self.only)
        without = tuple(value.read() for value in self.without)
        return Condition(
            columns[self.column], only, without, above, at_most, self.null, self.folded
        )


def _clauses(rule: Rule) -> list[_Clause]:
    return [*map(_Clause.of, rule)]


class SavedRule(Struct, omit_defaults=True):
    name: str
    id: str
    """The name as it was saved, so that a name can be edited in one place."""
    parent: str | None
    where: str
    rest: bool = False
    test: list[_Clause] | None = None
    basis: Basis | None = None
    kind_column: str | UnsetType | None = UNSET
    then_by: tuple[str, ...] = ()
    typed: tuple[SavedOutput, ...] = ()

    @staticmethod
    def of(node: Node) -> "SavedRule":
        return SavedRule(
            id=node.name,
            parent=node.parent.name if node.parent else None,
            test=None if node.rest else _clauses(node.test),
            kind_column=node.kind_column if node.basis else UNSET,
            typed=tuple(map(SavedOutput.of, node.outputs)),
            **{name: getattr(node, name) for name in _SAVED_AS_IS},
        )

    def read(self, parent: Node | None, columns: Mapping[str, Column]) -> Node:
        """Make the node, still without its typed columns and its figures."""
        test = tuple(clause.read(columns) for clause in self.test or ())
        as_is = {name: getattr(self, name) for name in _SAVED_AS_IS}
        return Node(parent, test, kind_column=self.kind_column or None, **as_is)
