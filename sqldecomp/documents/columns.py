"""The columns that a tree of elements becomes, which rules can test and tallies count."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqldecomp.documents.addresses import SCALARS, address_of
from sqldecomp.documents.elements import Element, Path
from sqldecomp.documents.wrappers import VALUE_FIELDS
from sqldecomp.model.columns import WHOLE, Column, Part, Reading
from sqldecomp.model.paths import DOCUMENT, OWN_VALUE
from sqldecomp.model.values import Type


def identity(column: Column) -> tuple[object, ...]:
    """Tell a path's column by what it reads. Its name follows the commonest type."""
    return address_of(column), column.reading, column.type


def whole_document(base: Column) -> Column:
    """Give the column that reads a table's column as the engine's JSON type."""
    return Column(
        name=base.base,
        type=Type.OTHER,
        engine_type=base.engine_type,
        base=base.base,
        path=WHOLE,
        reading=Reading.DOCUMENT,
        presence=base.base,
        group=base.base,
    )


def flag_of(base: Column, element: Element) -> Column:
    name = (group := path_name(base.base, element.path)) + Part.PRESENT
    return _Maker(base, 1).column(element, group, name, name, Type.BOOLEAN, Reading.PRESENCE)


def item_names(base: str, root: Element) -> Iterator[str]:
    """Name the keys of the arrays' items, as options do."""
    for array in root.walk():
        for part in array.item.walk() if array.item else ():
            yield path_name(base, (*array.path, *part.path))


def columns_of(base: Column, root: Element, floor: int) -> list[Column]:
    """Make a column for each JSON type that `floor` rows have at each path."""
    maker = _Maker(base, floor)
    own = []
    if root.item and root.counts.types["array"] >= floor:
        name = f"{base.base}#count"
        own.append(maker.column(root, base.base, name, name, Type.INTEGER, Reading.LENGTH, WHOLE))
    return [*own, *maker.below(root)]


@dataclass(frozen=True)
class _Maker:
    base: Column
    floor: int

    def column(
        self,
        element: Element,
        group: str,
        name: str,
        presence: str,
        type: Type,
        reading: Reading = Reading.VALUE,
        ending: Path = (),
    ) -> Column:
        return Column(
            name=name,
            type=type,
            engine_type=self.base.engine_type,
            base=self.base.base,
            path=(*element.path, *ending),
            pair_at=element.pair_at,
            reading=reading,
            presence=presence,
            group=group,
        )

    def below(self, parent: Element) -> Iterator[Column]:
        types = parent.counts.types
        if parent.is_map and types["object"] >= self.floor:
            name = self._name(parent.path)
            size = name + ("#size" if types["array"] >= self.floor else "#count")
            presence = f"{name}#present" if parent.path else size
            yield self.column(parent, name, size, presence, Type.INTEGER, Reading.SIZE, WHOLE)
        for child in parent.children:
            if self._is_text_of(parent, child):
                yield from self._text_of(parent, child)
            elif child.pair_at is None:
                yield from self._own(child, child.counts.types, self._name(child.path))
                yield from self.below(child)
            else:
                yield from self._of_pair(child, child.pair_at)

    def _is_text_of(self, parent: Element, child: Element) -> bool:
        """Tell the own text of an XML element that is never just its text."""
        is_named = any(parent.counts.types[type] >= self.floor for type in SCALARS)
        return bool(parent.path) and child.path == (*parent.path, OWN_VALUE) and not is_named

    def _text_of(self, parent: Element, text: Element) -> Iterator[Column]:
        name = self._name(parent.path)
        for column in self._own(text, text.counts.types, name):
            if column.reading is Reading.VALUE:
                yield replace(column, presence=f"{name}#present")

    def _of_pair(self, pair: Element, at: int) -> Iterator[Column]:
        """Name a pair's commonest value after its key alone, without the fields that wrap it."""
        name = self._name((*pair.path[:at], pair.path[-1]))
        valued = [
            element
            for child in pair.children
            if child.path[-1].lower() in VALUE_FIELDS
            for element in child.walk()
            if any(
                element.counts.types[json_type] >= self.floor for json_type in (*SCALARS, "array")
            )
        ]
        if not valued:
            yield from self._own(pair, pair.counts.types, name)
            return
        # The fields of a struct that do not hold the value are null, which tells nothing.
        filled = {e.address: e.counts.types - Counter(null=e.counts.types["null"]) for e in valued}
        bare = [e for e in valued if all(s.lower() in VALUE_FIELDS for s in e.path[at + 2 :])]
        commonest = max(bare, key=lambda e: filled[e.address].total(), default=None)
        for element in valued:
            steps = () if element is commonest else element.path[at + 2 :]
            own = ".".join([name, *map(_escaped, steps)])
            yield from self._own(element, filled[element.address], own)

    def _own(self, element: Element, types: Counter[str], name: str) -> Iterator[Column]:
        scalars = sorted((t for t in SCALARS if types[t] >= self.floor), key=lambda t: -types[t])
        is_list = types["array"] >= self.floor
        first = scalars[0] if scalars else "array" if is_list else None
        # If the first column is ever NULL where the key exists, absence needs a column of its own.
        flagged = first is None or types[first] < types.total()
        presence = f"{name}#present" if flagged else name if scalars else f"{name}#count"
        for json_type in scalars:
            own = name if json_type == first else f"{name}#{json_type}"
            yield self.column(element, name, own, presence, SCALARS[json_type])
        if is_list:
            yield self.column(element, name, f"{name}#count", presence, Type.INTEGER, Reading.COUNT)
        if flagged:
            yield self.column(element, name, presence, presence, Type.BOOLEAN, Reading.PRESENCE)

    def _name(self, path: Path) -> str:
        return path_name(self.base.base, path)


def path_name(start: str, path: Path) -> str:
    """Name a key. Those of a record go by their path alone."""
    steps = [*map(_escaped, path)]
    return ".".join(steps if steps and start == DOCUMENT else [start, *steps])


def _escaped(key: str) -> str:
    """Keep a dot inside a key from passing for a step of the path."""
    return key.replace("\\", "\\\\").replace(".", "\\.").replace("#", "\\#")
