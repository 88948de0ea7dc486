"""Which columns the paths become, and each record as a row of them.

A column means the same in every load. One is left out only where the others tell what it would
hold, so that it can be filled in for the old rows once a later load needs it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.ingest.records import sql
from sqldecomp.ingest.records.collection import Records
from sqldecomp.ingest.records.flat.extraction import Extraction, Sign, Taken
from sqldecomp.ingest.records.flat.schema import FlatPath, FlatSchema
from sqldecomp.ingest.texts.forms import FormCounts, TextForm, count_forms
from sqldecomp.ingest.texts.types import NUMERIC, Conversion, choose_types, kept_type
from sqldecomp.model import paths
from sqldecomp.model.columns import Part
from sqldecomp.model.read_options import Earlier, ReadOptions
from sqldecomp.model.values import NUMBERS, Type
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, ref

_SUMMARIES = {Part.MIN: "LIST_MIN", Part.MEAN: "LIST_AVG", Part.MAX: "LIST_MAX"}
_TYPED_PARTS = (Part.VALUE, Part.MIN, Part.MAX, Part.MEAN)


@dataclass(frozen=True)
class FlatColumn:
    stem: str
    part: Part
    type: Type
    value: Expr
    """What DuckDB computes it by, from the columns of `FlatColumns.rows`."""
    above: tuple[str, ...]
    """The stems of the paths around this one, the nearest first."""

    @property
    def name(self) -> str:
        return self.stem + self.part


class FlatColumns:
    """The columns of some records. All that a table or a tree has already are kept."""

    def __init__(
        self,
        reader: Session,
        records: Records,
        schema: FlatSchema,
        given: ReadOptions,
        earlier: Earlier,
    ) -> None:
        known = self._known = earlier.columns
        self._from_json = records.from_json
        self.columns: list[FlatColumn] = []
        self.misfits: dict[str, int] = {}
        """For each stem, the values that lack its column's type."""
        self.in_quotes: list[str] = []
        """The stems that are text only because JSON quotes their numbers or booleans."""
        stems = _stems(schema.kept, earlier.stems)
        self.cut_paths = {
            stem: paths.spelled_out(path.steps)
            for path, stem in stems.items()
            if paths.read_name(stem).cut
        }
        extraction = Extraction(schema.kept, records.from_json)
        self.rows: Expr = extraction.rows(records.rows())
        counts, signs = _measured(reader, extraction.cells(records.rows()), len(schema.kept))
        columns = {stems[path]: counts[place] for place, path in enumerate(schema.kept)}
        types = {
            stem: known[stem + part]
            for stem in columns
            for part in reversed(_TYPED_PARTS)
            if stem + part in known
        }
        for path in schema.kept:
            if path.is_size:
                columns[stems[path]].forms[TextForm.INTEGER] += 1
            elif self._from_json:
                self._apply_json_types(path, stems[path], columns[stems[path]].forms, types)
        self.conversions, self.options = choose_types(
            columns, types, given, earlier.options, sets_aside=True
        )
        for place, (path, taken) in enumerate(extraction.taken.items()):
            self._add(path, stems, taken, counts[place], signs[place])
        names = {column.name for column in self.columns} | set(paths.BOOKKEEPING)
        self.lacking = {n: kept_type(known[n]) for n in known if n not in names}
        """The known columns whose path no record has."""
        self.width = len(names) + len(self.lacking)

    def _apply_json_types(
        self, path: FlatPath, stem: str, forms: Counter[TextForm], types: dict[str, Type]
    ) -> None:
        """Keep "12" as text unless the path has plain numbers, in which 1.234 has one meaning."""
        if path.types & {"number", "boolean"}:
            for unclear in forms.keys() & {TextForm.POINT_OR_GROUP, TextForm.POWER_OR_CODE}:
                forms[TextForm.POINT] += forms.pop(unclear)
        elif stem not in types and forms.keys() & (NUMERIC | {TextForm.BOOLEAN}):
            types[stem] = Type.TEXT
            if forms.keys() <= NUMERIC or forms.keys() == {TextForm.BOOLEAN}:
                self.in_quotes.append(stem)

    def _add(
        self,
        path: FlatPath,
        stems: Mapping[FlatPath, str],
        taken: Taken,
        counts: FormCounts,
        signs: set[Sign],
    ) -> None:
        stem, conversion = stems[path], self.conversions[stems[path]]
        if misfits := conversion.misfits(counts):
            self.misfits[stem] = misfits
        if path.is_size:
            signs = set()
        elif path.nesting and self._from_json and not path.is_entry:
            signs = signs | {Sign.UNEVEN}
        elif path.only_type == "object" and not taken.listed:
            signs = {Sign.BARE}
        listed = Sign.SEVERAL in signs and conversion.type is not Type.TEXT
        text: Expr = build.call("LIST_EXTRACT", taken.text, build.number(1))
        text = taken.text if listed or not taken.listed else text
        above = tuple(stems[other] for other in path.ancestors() if other.parent)
        above = () if path.is_entry else above  # It doesn't repeat with its list.
        for part in self._parts(signs, stem, conversion.type, counts != FormCounts(), misfits):
            if part is Part.PRESENT:
                value = build.when(build.not_null(taken.size.copy()), exp.true())
            elif part is Part.COUNT:
                value = taken.size.copy()
            else:
                value = _value(part, text.copy(), listed, conversion, counts)
            type = _type_of(part, conversion.type)
            self.columns.append(FlatColumn(stem, part, type, value, above))

    def _parts(
        self, signs: set[Sign], stem: str, type: Type, valued: bool, misfits: int
    ) -> Iterator[Part]:
        had = {part for part in Part if stem + part in self._known}
        valued = valued or Part.VALUE in had
        counted = Sign.UNEVEN in signs
        if self._from_json:
            # Without a count, a key with no value is taken for null if the path has values,
            # and for an object if it has none.
            gains_values = valued and bool(had) and Part.VALUE not in had
            counted = counted or gains_values or (Sign.BARE if valued else Sign.VOID) in signs
        needed = {
            Part.PRESENT: Sign.BARE in signs or Sign.VOID in signs or misfits > 0,
            Part.VALUE: valued,
            Part.TEXT: misfits > 0,
            Part.COUNT: counted,
            **dict.fromkeys(_SUMMARIES, Sign.SEVERAL in signs and type in NUMBERS),
        }
        return (part for part in Part if needed[part] or part in had)


def _measured(
    reader: Session, cells: Expr, places: int
) -> tuple[dict[int, FormCounts], dict[int, set[Sign]]]:
    """Count the forms of each path's values, and find its other signs."""
    with sql.kept(reader, "cells", cells) as table:

        def texts(wanted: Sequence[int]) -> Expr:
            among = exp.In(this=ref("place"), expressions=[*map(build.number, (places, *wanted))])
            where = build.all_of([among, build.among(ref("sign"), [Sign.TEXT])])
            return build.select(build.refs(["place", "field", "n"]), table.copy(), where=where)

        signs, both = defaultdict[int, set[Sign]](set), build.refs(["place", "sign"])
        for place, sign in reader.fetch(build.select(both, table.copy()).distinct()):
            signs[place].add(Sign(sign))
        return count_forms(reader, texts, range(places)), signs


def _type_of(part: Part, type: Type) -> Type:
    fixed = {Part.PRESENT: Type.BOOLEAN, Part.TEXT: Type.TEXT, Part.COUNT: Type.INTEGER}
    return Type.FLOAT64 if part is Part.MEAN else fixed.get(part, type)


def _stems(kept: Sequence[FlatPath], old: Collection[str]) -> dict[FlatPath, str]:
    """Name the paths. DuckDB can't tell names apart by case, so all but one get a digest."""
    owners = {stem.lower(): stem for stem in old}
    plain = {path: paths.stem(path.steps) for path in kept}
    stems: dict[FlatPath, str] = {}
    used: set[str] = set()
    for path in sorted(plain, key=plain.__getitem__, reverse=True):
        name = plain[path]
        if owners.setdefault(name.lower(), name) != name or name in used:
            name = paths.stem(path.steps, marked=True)
        stems[path] = name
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
