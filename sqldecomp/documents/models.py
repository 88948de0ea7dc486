"""One model's typed columns. They last: a later count adds to them, and widens what it can."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqldecomp.documents import choosing
from sqldecomp.documents.addresses import Address
from sqldecomp.documents.choosing import EXACT_NUMBERS, Choice, Values
from sqldecomp.documents.keys import Key, KeyPlace, routes_of
from sqldecomp.documents.looks import LONG_DOUBLES, Look
from sqldecomp.model.outputs.typed import SCALAR_TYPES, Form, Misfit, Output, Route, Turn

Trail = tuple[tuple[str, ...], ...]
"""A key's steps, after those of the arrays and maps that it lies in."""
_CONTAINERS = ("object", "array")


@dataclass(frozen=True)
class Table:
    """What all of a tree's models have in common."""

    floor: int
    """So many arrays make a key's other values their single items."""
    is_left_out: Callable[[Key], bool]
    counted: Mapping[tuple[Address, str], str]
    """The name of the tree's column for each address and JSON type."""
    ever_filled: Callable[[Address], bool]
    """Whether any row has an object with keys there."""
    values: dict[Trail, Values] = field(default_factory=dict)
    """Each key's in all segments. The first model, which is the root's, gathers them."""


class TypedModel:
    """Extends the columns that a model has until they read all its keys. New ones have no name."""

    def __init__(self, table: Table, saved: Iterable[Output], trail: Trail = ()) -> None:
        self._table, self._trail = table, trail
        self._saved = tuple(saved)
        self.outputs = list(self._saved)
        self.misfits: list[Misfit] = []
        """The values that the saved columns of their keys did not read."""
        self.strays: dict[str, int] = {}
        self._at: dict[Route, list[int]] = {}
        self._known: set[Route] = set()
        for index, output in enumerate(self._saved):
            for route in map(_plain, output.routes):
                self._at.setdefault(route, []).append(index)
                self._known.update(route[:length] for length in range(len(route) + 1))

    def add(self, key: Key) -> None:
        """Take in a key, and all that lies in it."""
        if not self._table.is_left_out(key):
            self._note_misfits(key)
            if self._has_single_items(key):
                self._add_arrays(key, single=True)  # Its child has all that lies in it.
                return
            # The first column gets the key's own name.
            if key.values(*SCALAR_TYPES).total() < key.values("array").total():
                self._add_arrays(key, single=False)
                self._add_scalars(key)
            else:
                self._add_scalars(key)
                self._add_arrays(key, single=False)
            self._add_objects(key)
        for member in key.members:
            self.add(member)

    def _owners(self, key: Key, *forms: Form) -> list[int]:
        """Find the saved columns of a key: those of these forms, or else those of scalars."""
        found = {n for place in key.places for n in self._at.get(_plain(place.route), ())}
        return sorted(
            index
            for index in found
            for form in [self._saved[index].form]
            if (form in forms if forms else not form.is_json)
        )

    def _is_document(self, key: Key) -> bool:
        return not self._trail and len(key.steps) == 1

    def _has_single_items(self, key: Key) -> bool:
        """Tell a key that holds one item where there is one, and an array where there are many."""
        owners = self._owners(key, Form.ARRAY)
        if any(self._saved[index].single for index in owners):
            return True
        route = key.places[0].route
        if self._is_document(key) or routes_of(key.holding("array")) != (route,):
            return False
        own = {
            json_type
            for json_type, look in key.values("object", *SCALAR_TYPES)
            if look != Look.BLANK
        }
        items = key.items(single=False)
        alike = any(items.values(*(["object"] if k == "object" else SCALAR_TYPES)) for k in own)
        is_read = any(
            _plain(known)[: len(_plain(route))] == _plain(route)
            for index, output in enumerate(self._saved if alike else ())
            for known in output.routes
            if index not in owners
        )
        has_pairs = any(place.element.key_field for place in key.places)
        enough = bool(owners) or key.values("array").total() >= self._table.floor
        return alike and enough and not is_read and not has_pairs

    def _add_scalars(self, key: Key) -> None:
        places = key.holding(*SCALAR_TYPES)
        if not places or self._is_document(key):
            return
        values, meaning = key.values(*SCALAR_TYPES), key.meaning
        everywhere = self._table.values.setdefault((*self._trail, key.steps), values)
        owners = self._owners(key)
        firsts = [index for index in owners if not self._saved[index].stray]
        for index in firsts:
            self.outputs[index] = _extended(self._saved[index], key, alone=len(firsts) == 1)
        for index in (index for index in owners if index not in firsts):
            self.outputs[index] = _reaching(self._saved[index], key)
        left = _left_by([self.outputs[index] for index in owners], places)
        if owners:
            choices = choosing.choose(left, meaning) if left else []
        else:
            slotted = len(routes_of(places)) > 1 and any(p.means == "string" for p in places)
            choices = choosing.choose(values, meaning, strays=not slotted)
            choices = _shared(choices, choosing.choose(everywhere, meaning), values)
        for form, spellings in choices:
            stray = bool(owners)
            new = Output(form=form, key=key.steps, routes=(), spellings=spellings, stray=stray)
            owners.append(len(self.outputs))
            self.outputs.append(_reaching(new, key))
        if any(self.outputs[index].stray for index in owners):
            own = [self.outputs[index] for index in owners if not self.outputs[index].stray]
            self.strays[key.label] = _left_by(own, places).total()
        has_text = any(self.outputs[index].form is Form.TEXT for index in owners)
        exact = has_text and any(("number", look) in values for look in (Look.HUGE, *LONG_DOUBLES))
        exact |= len(owners) > 1 and ("string", Look.HUGE) in values
        for index in owners:
            output = self.outputs[index]
            output = replace(output, exact=output.exact or exact)
            self.outputs[index] = self._with_counted(output, key, index)

    def _add_arrays(self, key: Key, *, single: bool) -> None:
        owners = self._owners(key, Form.ARRAY)
        places = key.holding("array", *(("object", *SCALAR_TYPES) if single else ()))
        if places and (owners or not self._is_document(key) or key.items(single=False).places):
            routes = routes_of(key.places[:1] if single else places)
            self._add_container(key, Form.ARRAY, routes, key.items(single=single), single)

    def _add_objects(self, key: Key) -> None:
        """Keep a map whole, and any object in which no key has a column."""
        places = [place for place in key.holding("object") if not place.wrappers]
        maps = [place for place in places if place.element.is_map]
        entries = key.entries(maps)
        never_filled = not any(self._table.ever_filled(p.element.address) for p in places)
        only_empty = never_filled and not key.values("array", *SCALAR_TYPES)
        if entries.places or (not self._is_document(key) and (maps or (places and only_empty))):
            routes = routes_of(maps or places)
            self._add_container(key, Form.JSON, routes, entries, single=False)

    def _add_container(
        self, key: Key, form: Form, routes: tuple[Route, ...], parts: Key, single: bool
    ) -> None:
        owners = self._owners(key, form)
        index = owners[0] if owners else len(self.outputs)
        if not owners:
            mixed = form is Form.JSON and key.values("array", *SCALAR_TYPES)
            only = ("object",) if mixed else ()
            self.outputs.append(Output(form=form, key=key.steps, routes=(), json_types=only))
        output = self.outputs[index]
        child = TypedModel(self._table, output.items, (*self._trail, key.steps))
        if parts.places:
            child.add(parts)
        self.misfits += child.misfits
        self.strays |= child.strays
        output = replace(
            output, routes=_joined(output.routes, routes), items=tuple(child.outputs), single=single
        )
        self.outputs[index] = self._with_counted(output, key, index)

    def _with_counted(self, output: Output, key: Key, index: int) -> Output:
        """Tie a column to the one that counts its values, and say whether that has no others."""
        json_types = {Form.ARRAY: ["array"], Form.JSON: ["object"]}.get(output.form, SCALAR_TYPES)
        found = Counter[tuple[Address, str]]()
        for place in key.places if not (self._trail or output.stray) else ():
            for (json_type, _), count in place.values(*json_types).items():
                if place.route in output.routes and json_type in (output.json_types or json_types):
                    found[place.element.address, json_type] += count
        if not found:
            return output
        names = [self._table.counted.get(both) for both, _ in found.most_common()]
        is_new = index >= len(self._saved)
        counted = output.counted or (names[0] if is_new else None)
        own = key.values(*(json_type for _, json_type in found))
        reads_all = output.form.is_json or output.form is Form.TEXT
        reads_all |= not reads_all and not _left_by([output], key.places, blanks=True) & own
        same = bool(counted) and names == [counted] and reads_all and not output.single
        return replace(output, counted=counted, as_counted=same and (is_new or output.as_counted))

    def _note_misfits(self, key: Key) -> None:
        route = _plain(key.places[0].route)
        owners = [self._saved[index] for index in self._owners(key, *Form)]
        is_whole = any(o.single or (o.form is Form.JSON and not o.json_types) for o in owners)
        if route not in self._known or is_whole or self._is_document(key):
            return
        forms = {owner.form for owner in owners}
        has_members = any(_plain(member.places[0].route) in self._known for member in key.members)
        places = [place for place in key.places if not place.wrappers]
        # An object is news if it is to get columns, or if a column has taken its text for a value.
        is_news = any(not self._table.is_left_out(member) for member in key.members)
        is_news |= any(place.element.is_map for place in places)
        is_news |= any(owner.form is Form.TEXT and not owner.json_types for owner in owners)
        objects = sum(place.values("object").total() for place in places) * is_news
        left = _left_by([owner for owner in owners if not owner.form.is_json], key.places)
        found = {
            choosing.choose(left, key.meaning, strays=False)[0].form: left.total(),
            Form.ARRAY: key.values("array").total() * (Form.ARRAY not in forms),
            Form.JSON: objects * bool(owners and not has_members and Form.JSON not in forms),
        }
        had = tuple(owner.form for owner in owners) or (Form.JSON,)
        self.misfits += [Misfit(key.label, had, form, n) for form, n in found.items() if n]


def _plain(route: Route) -> Route:
    return tuple(step for step in route if not isinstance(step, Turn))


def _joined(saved: Sequence[Route], today: Sequence[Route]) -> tuple[Route, ...]:
    """Add today's routes. One that has come to lead through a string replaces its twin."""
    return tuple({_plain(route): route for route in (*saved, *today)}.values())


def _reaching(output: Output, key: Key) -> Output:
    """Let a column read all places of its key's scalars, but take no object's text for one."""
    today = routes_of(key.holding(*SCALAR_TYPES))
    if output.form is Form.TEXT:  # One that has held strings of JSON as text goes on holding them.
        today = tuple(r for r in today if r[-1:] != (Turn.DECODE,) or r[:-1] not in output.routes)
    routes = _joined(output.routes, today)
    mixed = any(place.route in routes for place in key.holding(*_CONTAINERS))
    guarded = (mixed or output.json_types == SCALAR_TYPES) and (
        output.form is Form.TEXT or routes[1:]
    )
    return replace(output, routes=routes, json_types=SCALAR_TYPES if guarded else ())


def _extended(saved: Output, key: Key, *, alone: bool) -> Output:
    """Widen a column. If an older tree gave its key several, each keeps to its own values."""
    output = _reaching(saved, key) if alone else saved
    own = (p.values(*(output.json_types or SCALAR_TYPES)) for p in key.places if _reads(output, p))
    choice = Choice(output.form, output.spellings)
    form, spellings = choosing.widened(choice, sum(own, Values()), key.meaning)
    return replace(output, form=form, spellings=spellings)


def _reads(output: Output, place: KeyPlace) -> bool:
    return _plain(place.route) in map(_plain, output.routes)


def _left_by(
    outputs: Sequence[Output], places: Sequence[KeyPlace], *, blanks: bool = False
) -> Values:
    """Collect the scalars that none of these columns reads."""
    left = Values()
    for place in places:
        own = place.values(*SCALAR_TYPES)
        blank = Values({both: n for both, n in own.items() if both[1] is Look.BLANK})
        for output in (output for output in outputs if _reads(output, place)):
            unread = Choice(output.form, output.spellings).left(own)
            json_types = output.json_types or SCALAR_TYPES
            own = Values({b: n for b, n in own.items() if b in unread or b[0] not in json_types})
        left += own - blank + (blank if blanks else Values())
    return left


def _shared(own: list[Choice], everywhere: list[Choice], values: Values) -> list[Choice]:
    """Give a number the type that it has in the whole table, where that changes no value."""
    exact = all(choices[0].form in EXACT_NUMBERS for choices in (own, everywhere))
    is_id = any(look in (Look.LONG_INTEGER, Look.EPOCH_LONG_INTEGER) for _, look in values)
    if exact and not is_id and everywhere[0].left(values) == own[0].left(values):
        return [everywhere[0], *own[1:]]
    return own
