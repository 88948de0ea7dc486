"""Which columns the paths become, and each record as a row of them.

A column means the same in every load. One is left out only where the others tell what it would
hold, so that it can be filled in for the old rows once a later load needs it.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from sqldecomp.errors import InputError
from sqldecomp.ingest.records import limits, looks
from sqldecomp.ingest.records.shape import Cells, Node, Shape
from sqldecomp.model import paths
from sqldecomp.model.paths import Part
from sqldecomp.model.values import NUMBERS, Type

_SUMMARIES = (Part.MIN, Part.MEAN, Part.MAX)
_Writer = Callable[[list[str | None], list[str]], None]


@dataclass(frozen=True)
class Field:
    stem: str
    part: Part
    type: Type
    above: tuple[str, ...] = ()
    """The stems of the paths around this one, the nearest first. The record itself has none."""

    @property
    def name(self) -> str:
        return self.stem + self.part


class Layout:
    """`known` holds the columns that a table or a tree has already. All of them are kept."""

    def __init__(self, shape: Shape, known: Mapping[str, Type], from_json: bool) -> None:
        self._known, self.from_json = known, from_json
        self.fields: list[Field] = []
        self._writers: dict[int, _Writer] = {}
        self.misfits: dict[str, int] = {}
        """For each stem, the values that lack its column's type."""
        self.in_quotes: list[str] = []
        """The stems that are text only because JSON quotes their numbers or booleans."""
        stems = _stems(shape, known)
        for node in shape.root.walk():
            type = self._type(node, stems[node])
            above = tuple(stems[other] for other in node.ancestors())
            places = {}
            for part in self._parts(node, stems[node], type):
                places[part] = len(self.fields)
                self.fields.append(Field(stems[node], part, _type_of(part, type), above))
            self._writers[node.number] = _writer(places, type, stems[node] in self.misfits)
        names = {field.name for field in self.fields} | set(paths.BOOKKEEPING)
        self.lacking = {n: looks.widen(known[n], {}) for n in known if n not in names}
        """The known columns whose path no record has."""
        if (columns := len(names) + len(self.lacking)) > limits.MAX_COLUMNS:
            raise InputError(
                f"the records need {columns:,} columns, and the limit is {limits.MAX_COLUMNS:,}; "
                "name smaller records with --record"
            )

    def row(self, cells: Cells) -> list[str]:
        """The CSV fields of a record. An empty one is NULL."""
        row, writers = [""] * len(self.fields), self._writers
        for number, values in cells.items():
            writers[number](values, row)
        return row

    def _type(self, node: Node, stem: str) -> Type:
        parts = (Part.VALUE, Part.MIN, Part.MAX, Part.MEAN)
        for name in (stem + part for part in parts if stem + part in self._known):
            return looks.widen(self._known[name], node.looks)
        type = looks.settle(node.looks)
        # JSON's "12" is text, unless the path holds plain numbers too.
        if self.from_json and not node.unquoted and type in (*NUMBERS, Type.BOOLEAN):
            self.in_quotes.append(stem)
            return Type.TEXT
        return type

    def _parts(self, node: Node, stem: str, type: Type) -> Iterator[Part]:
        had = {part for part in Part if stem + part in self._known}
        valued = bool(node.looks) or Part.VALUE in had
        if misfits := sum(n for look, n in node.looks.items() if not looks.fits(look, type)):
            self.misfits[stem] = misfits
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


def _stems(shape: Shape, known: Mapping[str, Type]) -> dict[Node, str]:
    """Of names that differ only in case, which DuckDB can't tell apart, one stays as it is."""
    old = {paths.parts_of(name)[0] for name in known}
    owners = {stem.lower(): stem for stem in old}
    plain = {node: paths.stem(node.steps) for node in shape.nodes}
    stems: dict[Node, str] = {}
    used: set[str] = set()
    for node in sorted(plain, key=plain.__getitem__, reverse=True):
        name = plain[node]
        if owners.setdefault(name.lower(), name) != name or name in used:
            name = paths.stem(node.steps, marked=True)
        stems[node] = name
        used.add(name)
    return stems


def _writer(places: Mapping[Part, int], type: Type, mixed: bool) -> _Writer:
    spell = looks.speller(type)
    present, value, text, count, least, mean, greatest = (places.get(part) for part in Part)
    summarised = type in NUMBERS and any(part in places for part in _SUMMARIES)
    number = int if type is Type.INTEGER else float

    def write_value(values: list[str | None], row: list[str]) -> None:
        for found in values:
            if found is not None and value is not None:
                row[value] = spell(found)
                return

    def write(values: list[str | None], row: list[str]) -> None:
        if present is not None:
            row[present] = "true"
        if count is not None:
            row[count] = str(len(values))
        filled = [found for found in values if found is not None]
        if mixed and text is not None:
            fitting = [looks.fits(looks.look_of(found), type) for found in filled]
            if not all(fitting):
                row[text] = looks.quoted(filled[fitting.index(False)])
                filled = [found for found, fits in zip(filled, fitting, strict=True) if fits]
        if filled and value is not None:
            row[value] = spell(filled[0])
        if filled and summarised:
            numbers = [number(found) for found in filled]
            average = sum(numbers) / len(numbers)
            for place, figure in ((least, min(numbers)), (mean, average), (greatest, max(numbers))):
                if place is not None:
                    row[place] = repr(figure)

    return write_value if list(places) == [Part.VALUE] else write
