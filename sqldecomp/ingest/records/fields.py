"""Which columns the paths become, and each record as a row of them.

A column means the same in every load. One is left out only where the others tell what it would
hold, so that it can be filled in for the old rows once a later load needs it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import NamedTuple

from sqlglot import exp

from sqldecomp.ingest.records.lines import Filled
from sqldecomp.ingest.records.selection import Selection
from sqldecomp.ingest.records.shape import Cells, Node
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
    """What DuckDB computes it by, from the texts of `Fields.filled`."""
    above: tuple[str, ...]
    """The stems of the paths around this one, the nearest first. The record itself has none."""

    @property
    def name(self) -> str:
        return self.stem + self.part


class _Slot(NamedTuple):
    """Where a path stands in a row. DuckDB pays for each field, so it gets no needless one."""

    text: int | None
    size: int | None
    """Where it says how often it occurs."""
    several: bool
    listed: bool
    """It writes all its texts, with NUL between them, and not only the first."""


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
        self.texts = [paths.RECORD]
        """The names of the texts in a row. The first and the last two are the bookkeeping."""
        self._slots: dict[int, _Slot] = {}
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
        # A pair's text is in the column of its key, and a size is known only in `filled`.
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
        self.texts += [paths.FILE, paths.POSITION]
        names = {field.name for field in self.columns} | set(paths.BOOKKEEPING)
        self.lacking = {n: kept_type(known[n]) for n in known if n not in names}
        """The known columns whose path no record has."""
        self.width = len(names) + len(self.lacking)

    def filled(self, found: dict[int, Cells]) -> Iterator[Filled]:
        """Yield the texts that some records' cells give."""
        if self._measure:
            self._measure(found)
        for number in found.keys() & self._slots.keys():
            cells, slot = found[number], self._slots[number]
            if slot.text:
                rows, texts = cells.valued()
                if slot.several:
                    rows, texts = _one_for_each_row(rows, texts, slot.listed)
                yield Filled(slot.text, rows, texts)
            if slot.size:
                sizes = dict.fromkeys(cells.mentions, 0) | Counter(cells.rows)
                yield Filled(slot.size, [*sizes], [*map(str, sizes.values())])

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
        self._slots[node.number] = _Slot(
            None if all(counted) else self._place(texts),
            self._place(size) if any(counted) else None,
            node.several,
            listed,
        )
        above = tuple(stems[other] for other in node.ancestors())
        above = above[-1:] if node.is_entry else above  # It doesn't repeat with its list.
        for part in parts:
            if part is Part.PRESENT:
                value = build.when(build.not_null(build.ref(size)), exp.true())
            elif part is Part.COUNT:
                value = build.cast(build.ref(size), exp.DType.BIGINT)
            else:
                value = _value(part, build.ref(texts), listed, conversion, counts)
            self.columns.append(Field(stem, part, _type_of(part, conversion.type), value, above))

    def _place(self, name: str) -> int:
        self.texts.append(name)
        return len(self.texts) - 1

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
    items = build.call("STRING_SPLIT", text, build.call("CHR", build.number(0)))
    values = exp.Array(expressions=[exp.Comprehension(this=value, expression=item, iterator=items)])
    return build.call(_SUMMARIES.get(part, "LIST_ANY_VALUE"), values)


def _one_for_each_row(
    rows: Sequence[int], texts: Sequence[str], listed: bool
) -> tuple[list[int], list[str]]:
    by_row = defaultdict(list)
    for row, text in zip(rows, texts, strict=True):
        by_row[row].append(text)
    return [*by_row], ["\0".join(some) if listed else some[0] for some in by_row.values()]
