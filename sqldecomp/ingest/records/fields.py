"""Which columns the paths become, and each record as a row of them.

A column means the same in every load. One is left out only where the others tell what it would
hold, so that it can be filled in for the old rows once a later load needs it.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlglot import exp

from sqldecomp.ingest.records import arrays
from sqldecomp.ingest.records.packing import Stored, joined
from sqldecomp.ingest.records.selection import Selection
from sqldecomp.ingest.records.shape import Node
from sqldecomp.ingest.texts.forms import Form, FormCounts
from sqldecomp.ingest.texts.types import NUMERIC, Conversion, choose_types, kept_type
from sqldecomp.model import paths
from sqldecomp.model.paths import Part
from sqldecomp.model.read_options import Earlier, ReadOptions
from sqldecomp.model.values import NUMBERS, Type
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr

_SUMMARIES = {Part.MIN: "LIST_MIN", Part.MEAN: "LIST_AVG", Part.MAX: "LIST_MAX"}
_TYPED_PARTS = (Part.VALUE, Part.MIN, Part.MAX, Part.MEAN)


@dataclass(frozen=True)
class Field:
    stem: str
    part: Part
    type: Type
    value: Expr
    """What DuckDB computes it by, from the columns of `Fields.table`."""
    above: tuple[str, ...]
    """The stems of the paths around this one, the nearest first. The record itself has none."""

    @property
    def name(self) -> str:
        return self.stem + self.part


class _Input(NamedTuple):
    """Something of a path that DuckDB gets. It pays for each, so it gets no needless one."""

    number: int
    """The path's."""
    schema: arrays.Schema


class Fields:
    """The columns of some records. All that a table or a tree has already are kept."""

    def __init__(
        self,
        selection: Selection,
        counts: Mapping[int, FormCounts],
        given: ReadOptions,
        earlier: Earlier,
        from_json: bool,
    ) -> None:
        known = self._known = earlier.columns
        self.from_json = from_json
        self.columns: list[Field] = []
        self._inputs: dict[str, _Input] = {}
        self.misfits: dict[str, int] = {}
        """For each stem, the values that lack its column's type."""
        self.in_quotes: list[str] = []
        """The stems that are text only because JSON quotes their numbers or booleans."""
        nodes = selection.kept
        stems = _stems(nodes, earlier.stems)
        self.cut_paths = {
            stem: paths.spelled_out(node.steps)
            for node, stem in stems.items()
            if paths.is_cut(stem)
        }
        columns = {stems[node]: deepcopy(counts[node.number]) for node in nodes}
        # A pair's text is in the column of its key, and a size is known only in `table`.
        columns |= {stems[node]: FormCounts() for node in selection.lists & {*nodes}}
        for size in {*selection.sizes.values()} & {*nodes}:
            columns[stems[size]] = FormCounts(Counter([Form.INTEGER]))
        self._measure = selection.measure if selection.sizes else None
        types = {
            stem: known[stem + part]
            for stem in columns
            for part in reversed(_TYPED_PARTS)
            if stem + part in known
        }
        for node in nodes if from_json else ():
            self._apply_json_types(node, stems[node], columns[stems[node]].forms, types)
        self.conversions, self.options = choose_types(
            columns, types, given, earlier.options, sets_aside=True
        )
        for node in nodes:
            self._add(node, stems, columns[stems[node]])
        kept = {paths.RECORD: arrays.TEXT, paths.FILE: arrays.TEXT, paths.POSITION: arrays.INTEGER}
        self._schema = arrays.schema_of(kept | {n: i.schema for n, i in self._inputs.items()})
        names = {field.name for field in self.columns} | set(paths.BOOKKEEPING)
        self.lacking = {n: kept_type(known[n]) for n in known if n not in names}
        """The known columns whose path no record has."""
        self.width = len(names) + len(self.lacking)

    def table(self, stored: Stored) -> arrays.Array:
        """Lay out some records as the rows that the columns are computed from."""
        if self._measure:
            self._measure(stored.cells)
        rows = arrays.Rows(stored.first, stored.records)
        columns = [
            arrays.strings(stored.wholes),
            arrays.strings(b"".join(joined([paths.label(f)]) * len(at) for f, at in stored.places)),
            arrays.integers(
                np.concatenate([np.arange(at.start, at.stop) for _, at in stored.places])
            ),
            *(rows.column(schema, stored.cells.get(n)) for n, schema in self._inputs.values()),
        ]
        return arrays.table(self._schema, columns)

    def _apply_json_types(
        self, node: Node, stem: str, forms: Counter[Form], types: dict[str, Type]
    ) -> None:
        """Keep "12" as text unless the path has plain numbers, in which 1.234 has one meaning."""
        if node.unquoted:
            for unclear in forms.keys() & {Form.POINT_OR_GROUP, Form.POWER_OR_CODE}:
                forms[Form.POINT] += forms.pop(unclear)
        elif stem not in types and forms.keys() & (NUMERIC | {Form.BOOLEAN}):
            types[stem] = Type.TEXT
            if forms.keys() <= NUMERIC or forms.keys() == {Form.BOOLEAN}:
                self.in_quotes.append(stem)

    def _add(self, node: Node, stems: Mapping[Node, str], counts: FormCounts) -> None:
        stem, conversion = stems[node], self.conversions[stems[node]]
        if misfits := conversion.misfits(counts):
            self.misfits[stem] = misfits
        parts = [*self._parts(node, stem, conversion.type, counts != FormCounts(), misfits)]
        texts, size = f"texts{node.number}", f"size{node.number}"
        listed = node.several and conversion.type is not Type.TEXT
        counted = [part in (Part.PRESENT, Part.COUNT) for part in parts]
        if not all(counted):
            self._inputs[texts] = _Input(node.number, arrays.TEXTS if node.several else arrays.TEXT)
        if any(counted):
            self._inputs[size] = _Input(node.number, arrays.INTEGER)
        text: Expr = build.ref(texts)
        if node.several and not listed:
            text = build.call("LIST_ANY_VALUE", text)
        above = tuple(stems[other] for other in node.ancestors())
        above = above[-1:] if node.is_entry else above  # It doesn't repeat with its list.
        for part in parts:
            if part is Part.PRESENT:
                value = build.when(build.not_null(build.ref(size)), exp.true())
            elif part is Part.COUNT:
                value = build.ref(size)
            else:
                value = _value(part, text.copy(), listed, conversion, counts)
            self.columns.append(Field(stem, part, _type_of(part, conversion.type), value, above))

    def _parts(
        self, node: Node, stem: str, type: Type, valued: bool, misfits: int
    ) -> Iterator[Part]:
        had = {part for part in Part if stem + part in self._known}
        valued = valued or Part.VALUE in had
        counted = node.uneven
        if self.from_json and node.parent:
            # Without a count, a key with no value is taken for null if the path has values,
            # and for an object if it has none.
            gains_values = valued and bool(had) and Part.VALUE not in had
            counted = counted or gains_values or (node.bare if valued else node.void)
        needed = {
            Part.PRESENT: bool(node.parent) and (node.bare or node.void or misfits > 0),
            Part.VALUE: valued,
            Part.TEXT: misfits > 0,
            Part.COUNT: counted,
            **dict.fromkeys(_SUMMARIES, node.several and type in NUMBERS),
        }
        return (part for part in Part if needed[part] or part in had)


def _type_of(part: Part, type: Type) -> Type:
    fixed = {Part.PRESENT: Type.BOOLEAN, Part.TEXT: Type.TEXT, Part.COUNT: Type.INTEGER}
    return Type.FLOAT64 if part is Part.MEAN else fixed.get(part, type)


def _stems(nodes: Sequence[Node], old: Collection[str]) -> dict[Node, str]:
    """Name the paths. DuckDB can't tell names apart by case, so all but one get a digest."""
    owners = {stem.lower(): stem for stem in old}
    plain = {node: paths.stem(node.steps) for node in nodes}
    stems: dict[Node, str] = {}
    used: set[str] = set()
    for node in sorted(plain, key=plain.__getitem__, reverse=True):
        name = plain[node]
        if owners.setdefault(name.lower(), name) != name or name in used:
            name = paths.stem(node.steps, marked=True)
        stems[node] = name
        used.add(name)
    return stems


def _value(
    part: Part, text: Expr, listed: bool, conversion: Conversion, counts: FormCounts
) -> Expr:
    """Compute a part from a path's text, or from the list of its texts."""
    item = build.ref("item") if listed else text
    value = conversion.value(item.copy(), counts)
    if part is Part.TEXT:
        value = build.when(build.not_null(value), exp.Null(), item.copy())
    if not listed:
        return value
    values = exp.Array(expressions=[exp.Comprehension(this=value, expression=item, iterator=text)])
    return build.call(_SUMMARIES.get(part, "LIST_ANY_VALUE"), values)
