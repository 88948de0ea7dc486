"""A node's figures, as a tree file has them."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Annotated, Any

from msgspec import Meta, Struct, convert, field, structs

from sqldecomp.model.columns import Column
from sqldecomp.model.history import DAY, MAX_DAYS, Swing
from sqldecomp.model.tree import Expectation, Measure, Node, Tally, Tree, Unnamed
from sqldecomp.model.tree_file import Json
from sqldecomp.model.tree_file.typed import SavedUnread
from sqldecomp.model.values import Type, Value, parse, plain

_Count = Annotated[int, Meta(ge=0)]
_SAVED_AS_IS = (
    *("name", "rest", "rows", "homogeneity", "where", "order"),
    *("unnamed", "held", "retired", "gone"),
)


class _Tally(Struct, omit_defaults=True):
    present: int
    top: int
    values: dict[str, int] = field(default_factory=dict)
    histogram: tuple[int, ...] = ()
    withheld: tuple[int, ...] = ()
    filled: int | None = None

    @staticmethod
    def of(tally: Tally) -> "_Tally":
        values = {value.text: rows for value, rows in tally.values.items()}
        return structs.replace(_Tally(**vars(tally)), values=values)

    def read(self, column: Column, dialect: str) -> Tally:
        if column.edges and len(self.histogram) != len(column.edges) + 1:
            raise ValueError(f"a histogram of {column.name!r} does not fit its bins")
        values = {parse(column.type, text, dialect): rows for text, rows in self.values.items()}
        return Tally(self.present, self.top, values, self.histogram, self.withheld, self.filled)


class _Expectation(Struct, omit_defaults=True):
    not_null: bool = False
    filled: int | None = None
    unique: bool = False
    key: bool = False
    constant: bool = False
    usual: tuple[str, ...] = ()
    complete: bool = False
    windowed: bool = False

    @staticmethod
    def of(expected: Expectation) -> "_Expectation":
        return structs.replace(
            _Expectation(**vars(expected)), usual=tuple(v.text for v in expected.usual)
        )

    def read(self) -> Expectation:
        usual = tuple(Value(Type.TEXT, text) for text in self.usual)
        return replace(Expectation(**structs.asdict(self)), usual=usual)


class SavedFigures(Struct, kw_only=True, omit_defaults=True):
    """Its `homogeneity`, `where`, `estimated` and `facts` are for other programs to read."""

    name: str
    id: str
    rest: Any = False
    rows: int
    homogeneity: Any = None
    where: Any = None
    estimated: Any = False
    order: int | None
    unnamed: Unnamed | None = None
    measures: dict[str, Json] = field(default_factory=dict)
    unread: tuple[SavedUnread, ...] = ()
    strays: dict[str, _Count] = field(default_factory=dict)
    held: dict[str, dict[str, dict[str, _Count]]] = field(default_factory=dict)
    facts: Any = None
    columns: dict[str, _Tally]
    days: Annotated[tuple[_Count | None, ...], Meta(max_length=MAX_DAYS)] = ()
    swings: dict[str, Swing] = field(default_factory=dict)
    retired: bool = False
    gone: tuple[str, ...] = ()
    expected: dict[str, _Expectation] = field(default_factory=dict)

    @staticmethod
    def of(
        tree: Tree, node: Node, facts: Json, expected: Mapping[str, Expectation]
    ) -> "SavedFigures":
        first = min(tree.root.days, default=date.max)
        length = (max(node.days) - first).days + 1 if node.days else 0
        return SavedFigures(
            id=node.name,
            estimated=tree.estimated,
            measures={name: _with_texts(measure) for name, measure in node.measures.items()},
            unread=tuple(map(SavedUnread.of, node.unread)),
            strays=dict(node.strays),
            facts=facts,
            columns={name: _Tally.of(t) for name, t in node.tallies.items() if t.present},
            days=tuple(node.days.get(first + n * DAY) for n in range(length)),
            swings={name: swing for name, swing in node.swings.items() if name in node.tallies},
            expected={name: _Expectation.of(own) for name, own in expected.items()},
            **{name: getattr(node, name) for name in _SAVED_AS_IS},
        )

    def fill(
        self, node: Node, columns: Mapping[str, Column], dialect: str, first_day: date | None
    ) -> None:
        if self.name not in (self.id, node.name):
            if node.name != self.id:
                raise ValueError(f"one node is named both {node.name!r} and {self.name!r}")
            node.name = self.name
        node.rows, node.order, node.unnamed = self.rows, self.order, self.unnamed
        node.expected = {name: expectation.read() for name, expectation in self.expected.items()}
        node.measures = convert(self.measures, dict[str, Measure])
        node.unread = tuple(own.read() for own in self.unread)
        node.held, node.strays = self.held, self.strays
        node.swings, node.retired, node.gone = self.swings, self.retired, self.gone
        if first_day:
            days = enumerate(self.days)
            node.days = {first_day + n * DAY: rows for n, rows in days if rows is not None}
        if not self.columns.keys() <= columns.keys():
            raise ValueError(f"{node.name!r} counts a column that the tree lacks")
        node.tallies = {
            name: found.read(column, dialect)
            if (found := self.columns.get(name))
            else Tally.of_nulls(node.rows, column)
            for name, column in columns.items()
        }
        if not all(0 <= t.present <= node.rows >= t.top for t in node.tallies.values()):
            raise ValueError(f"the counts of {node.name!r} do not add up")


def _with_texts(measure: Measure) -> Json:
    """Write exact figures as text, since a reader of JSON would round them to doubles."""
    return {key: plain(v) if isinstance(v, Decimal) else v for key, v in vars(measure).items()}
