"""Making a row of every element of some documents, in one read however deep they are.

Each level keeps the rows that it is given, and adds the parts of the objects and arrays among
them that are still closed. A row has these columns, after those that the caller wants carried:

    times     the table's rows that it stands for
    above, member   as in an Address
    node_type its JSON type; NULL for a row that holds no document, which passes through
    width     the parts of an object or array that has been opened
    array_id  inside arrays: what tells the outermost from others
    place     that of the item in the innermost
    nest      inside several arrays: what tells the innermost from the others of its `array_id`
    node      the element itself, until it is opened
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from sqlglot import exp

from sqldecomp.documents.addresses import ITEMS, MEMBERS, joined, path_sql
from sqldecomp.documents.looks import look_of
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.build import Expr, alias, number, ref, refs, string
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.relation import computed_once
from sqldecomp.sqlgen.render import fill

MAX_DEPTH = 10
"""In keys and arrays."""
DEEPEST = 32
"""The same for documents that prove deeper, on engines that can plan so many levels."""
_LEVELS_AT_ONCE = 2
"""Where equal elements can be grouped: after so many levels that is done, and those that are
finished skip the other levels."""
PLACED = ("above", "member", "node_type", "width", "array_id", "place", "nest")
VALUES = {"text": "string_value", "decimal": "number_value", "boolean": "boolean_value"}
"""The column that `typed` gives for each of these templates."""


def goes_deep(dialect: Dialect) -> bool:
    """Tell an engine on which the deeper levels of a walk nest no further SELECTs in all others."""
    return "groupable" in dialect.json or "elements" in dialect.json


@dataclass(frozen=True)
class Walk:
    dialect: Dialect
    carried: Sequence[str]
    """Columns that every element takes from its document's row. They can be grouped."""
    member: Expr
    """The name of the document's column, as it is told from those."""

    @property
    def columns(self) -> list[str]:
        return [*self.carried, "times", *PLACED, "node"]

    @property
    def groups_nodes(self) -> bool:
        """Whether equal elements can be made one row, and a query's rows be kept for two uses."""
        return "groupable" in self.dialect.json

    def started(self, rows: Expr, *, placed: bool = False) -> exp.Select:
        """Begin with rows that have their `times`, and a document as their `node`.

        If they are `placed`, those with an `above` have an element's `member` and `width` too.
        """
        nothing = build.cast(exp.Null(), exp.DType.BIGINT)
        json_type = json_paths.document_type(ref("node"), self.dialect)
        outputs = {
            "above": build.cast(string(""), exp.DType.TEXT),
            "member": self.member.copy(),
            "node_type": build.when(build.not_null(ref("node")), json_type),
            "width": nothing,
            "array_id": build.when(exp.false(), self.identity_of(ref("node"))),
            "place": nothing.copy(),
            "nest": build.string_or_null(None),
        }
        if placed:
            own = build.when(
                build.is_null(ref("width")), self._fill("type", node=ref("node")), string("object")
            )
            given = {"above": ref("above"), "member": ref("member"), "node_type": own}
            for name, value in (given | {"width": ref("width")}).items():
                outputs[name] = build.when(build.not_null(ref("above")), value, outputs[name])
        return self.select(outputs, self._fenced(rows, "documents"))

    def finished(self, rows: Expr, levels: int, *, grouped: bool = False) -> Expr:
        """Open so many more levels. If the rows are `grouped`, most need no more opening."""
        if grouped:
            closed = build.all_of([self._holds_parts(), build.is_null(ref("width"))])
            rest = partial(self.finished, levels=levels)
            return only_where(closed, rows, f"closed{levels}", rest, refs(self.columns))
        if "elements" in self.dialect.json:
            return self._all_at_once(rows, levels)
        now = min(levels, _LEVELS_AT_ONCE) if self.groups_nodes else levels
        for _ in range(now):
            rows = self._deeper(rows)
        if now < levels:
            return self.finished(self.grouped(rows), levels - now, grouped=True)
        return self.select({"width": self._width()}, self._fenced(rows, "deepest"))

    def grouped(self, rows: Expr) -> exp.Select:
        """Make one row of equal elements, so that each is opened and judged once."""
        keys = [*self.carried, *PLACED]
        text = alias(self._fill("groupable", node=ref("node")), "packed")
        packed = build.select([*refs([*keys, "times"]), text], self._fenced(rows, "ungrouped"))
        groups = summed(build.subquery(packed, "packed_rows"), [*keys, "packed"], ["times"])
        node = self._fill("regrouped", value=ref("packed"))
        return self.select({"node": node}, build.subquery(groups, "grouped"))

    def typed(self, rows: Expr) -> exp.Select:
        """Put the VALUES and its `look` in place of each node."""
        dialect, kept = self.dialect, [*self.carried, *PLACED]
        text = build.when(
            _type_in("string", "number"), json_paths.text_at(ref("node"), (), dialect, exact=True)
        )
        texts = build.select(
            [*refs([*kept, "times", "node"]), alias(text, "spelled")], self._fenced(rows, "walked")
        )
        values = [
            alias(
                build.when(_type_in(json_type), json_paths.read_as(name, ref("node"), (), dialect)),
                to,
            )
            for (name, to), json_type in zip(
                VALUES.items(), ("string", "number", "boolean"), strict=True
            )
        ]
        look = look_of(ref("node_type"), ref("spelled"), ref("width"), dialect)
        judged = build.select(
            [*refs([*kept, "times"]), *values, alias(look, "look")], self._fenced(texts, "texts")
        )
        keys, source = [*kept, *VALUES.values(), "look"], self._fenced(judged, "judged")
        if self.groups_nodes:
            return build.select(refs([*keys, "times"]), source)
        return summed(source, keys, ["times"])

    def select(self, changed: dict[str, Expr], source: Expr) -> exp.Select:
        """Select a walk's columns, with these in place of the source's own."""
        return build.select(refs(self.columns, changed), source)

    def identity_of(self, array: Expr) -> Expr:
        """Build what two arrays share only if they are equal."""
        if "identity" in self.dialect.json:
            return self._fill("identity", node=array)
        assert self.dialect.row_hash
        return fill(self.dialect.row_hash, self.dialect, text=self._fill("as_written", value=array))

    def _all_at_once(self, rows: Expr, levels: int) -> exp.Select:
        """Have the profile list each document's elements, and add their types and widths."""
        kept = [*self.carried, "times", "node_type"]
        elements = fill(
            self.dialect.json["elements"],
            self.dialect,
            documents=build.subquery(rows, "documents"),
            carried=[build.field("documents", name) for name in kept],
            depth=number(levels),
        )
        names = [*kept, "above", "member", "array_id", "place", "nest", "node"]
        elements.set("expressions", [*map(alias, elements.expressions, names)])
        whole = build.same(ref("above"), string(""))
        json_type = build.when(whole, ref("node_type"), self._fill("type", node=ref("node")))
        nothing = build.cast(exp.Null(), exp.DType.BIGINT)
        changed = {"node_type": json_type, "width": nothing}
        typed = self.select(changed, build.subquery(elements, "listed"))
        return self.select({"width": self._width()}, build.subquery(typed, "deepest"))

    def _deeper(self, rows: Expr) -> exp.Select:
        """Add a row for each part of each closed object and array."""

        def if_closed(for_object: Expr, for_array: Expr) -> Expr:
            choice = build.case([(_type_in("object"), for_object), (_type_in("array"), for_array)])
            return build.when(build.is_null(ref("width")), choice)

        def below(ending: str) -> Expr:
            return path_sql(ref("above"), ref("member"), string(ending))

        outermost = build.when(build.is_null(ref("place")), self.identity_of(ref("node")))
        outer = exp.Coalesce(this=ref("nest"), expressions=[string("")])
        nest = joined([outer, below(ITEMS), build.cast(ref("place"), exp.DType.TEXT)])
        scalar = build.when(exp.Not(this=exp.Paren(this=self._holds_parts())), ref("node"))
        closed = self.select({"width": self._width(), "node": scalar}, self._fenced(rows, "level"))
        for name, value in {
            "whole": if_closed(ref("node"), ref("node")),
            "below": if_closed(below(MEMBERS), below(ITEMS)),
            "own_id": if_closed(exp.Null(), outermost),
            "own_nest": if_closed(exp.Null(), build.when(build.not_null(ref("place")), nest)),
        }.items():
            closed.append("expressions", alias(value, name))

        parent = self._fenced(closed, "parent")
        parts = json_paths.listed("parts", parent, build.own("whole"), self.dialect)
        named = map(alias, parts.expressions, ("part_key", "part_place", "part_node"))
        own = (*self.columns, "below", "own_id", "own_nest")
        kept = (alias(build.field("parent", name), name) for name in own)
        parts.set("expressions", [*kept, *named])

        itself, no_key = build.equals(ref("part_place"), 0), build.is_null(ref("part_key"))
        new = {
            "above": ref("below"),
            "member": exp.Coalesce(this=ref("part_key"), expressions=[string("")]),
            "node_type": self._fill("type", node=ref("part_node")),
            "width": exp.Null(),
            "array_id": exp.Coalesce(this=ref("array_id"), expressions=[ref("own_id")]),
            "place": build.when(no_key, ref("part_place"), ref("place")),
            "nest": exp.Coalesce(this=ref("own_nest"), expressions=[ref("nest")]),
            "node": ref("part_node"),
        }
        either = {name: build.when(itself.copy(), ref(name), value) for name, value in new.items()}
        wanted = [itself, build.not_null(ref("part_key")), _type_in("array")]
        merged = self.select(either, self._fenced(parts, "parts"))
        # A planner that expects 100 parts of each row, and is told of no strict test, ends up
        # expecting billions, and sorts where it should hash.
        return merged.where(
            build.equals(build.when(build.any_of(wanted), number(1)), 1), copy=False
        )

    def _width(self) -> Expr:
        sizes = {"object": "size", "array": "count"}
        measured = build.case(
            (_type_in(json_type), self._fill(template, node=ref("node")))
            for json_type, template in sizes.items()
        )
        return exp.Coalesce(this=ref("width"), expressions=[measured])

    def _holds_parts(self) -> Expr:
        return _type_in("object", "array")

    def _fenced(self, rows: Expr, name: str) -> Expr:
        assert isinstance(rows, exp.Select)
        return computed_once(rows, name, self.dialect)

    def _fill(self, template: str, **holes: Expr) -> Expr:
        return fill(self.dialect.json[template], self.dialect, **holes)


def only_where(
    test: Expr,
    rows: Expr,
    name: str,
    stage: Callable[[exp.Select], Expr],
    others: Sequence[Expr],
) -> exp.Select:
    """Put the rows that meet a test through a stage, and select `others` from the rest."""

    def part(outputs: Sequence[Expr], chosen: Expr) -> exp.Select:
        return build.select(outputs, build.working(name), where=chosen)

    fails = exp.Is(this=exp.Paren(this=test.copy()), expression=exp.true(), negate=True)
    staged = build.subquery(stage(part([exp.Star()], test)), "staged")
    both = build.union_all([part(others, fails), build.select([exp.Star()], staged)])
    query = build.select([exp.Star()], build.subquery(both, "united"))
    kept = exp.CTE(this=rows, alias=exp.TableAlias(this=build.own(name)), materialized=True)
    query.set("with_", exp.With(expressions=[kept]))
    return query


def summed(source: Expr, keys: Sequence[str], counts: Sequence[str]) -> exp.Select:
    """Group rows by these columns, and add up those."""
    sums = [alias(build.big_integer(exp.Sum(this=ref(name))), name) for name in counts]
    return build.grouped(keys, sums, source)


def _type_in(*json_types: str) -> Expr:
    return build.among(ref("node_type"), json_types)
