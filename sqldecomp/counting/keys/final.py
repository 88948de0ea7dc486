"""Giving a counted tree the keys that each of its segments has, on all their rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import accumulate

from sqldecomp.counting.keys.strings import decoding
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.survey.columns import confirmed
from sqldecomp.counting.tally.sums import tallies_of
from sqldecomp.documents import elements
from sqldecomp.documents.addresses import MEMBERS, Address, address_at, address_of, type_read_by
from sqldecomp.documents.columns import columns_of, identity
from sqldecomp.documents.elements import Explorer, Settled, united
from sqldecomp.documents.keys import Key
from sqldecomp.documents.schemas import Schemas
from sqldecomp.engines.describe import Described, matched
from sqldecomp.errors import InputError
from sqldecomp.model.columns import Column, Reading, Role
from sqldecomp.model.names import unused
from sqldecomp.model.outputs.typed import Form
from sqldecomp.model.tree import Node, Tree
from sqldecomp.model.values import ORDERED
from sqldecomp.prose import listing
from sqldecomp.sqlgen.json_paths import can_read


@dataclass(frozen=True)
class Asked:
    """The options that speak of columns, as they apply to any that turn up later."""

    table: Described
    include: Sequence[str]
    exclude: Sequence[str]
    roles: Mapping[str, str]
    nulls: Sequence[str]

    def applied(self, columns: Sequence[Column]) -> list[Column]:
        """Keep the columns that are wanted, with their --as and --null."""
        table = replace(self.table, columns=tuple(columns))
        wanted = matched(table, self.include or ["*"]) - matched(table, self.exclude)
        roles = {
            n: Role(role)
            for p, role in self.roles.items()
            for n in matched(table, [p], inside=False)
        }

        def as_asked(column: Column) -> Column:
            column, role = column.with_nulls(self.nulls), roles.get(column.name)
            if role is None or (role is Role.NUMBER and column.type not in ORDERED):
                return column
            return replace(column, role=role, role_given=True)

        return [as_asked(column) for column in columns if column.name in wanted]


def names_item(pattern: str, name: str) -> bool:
    """Tell whether a name or a glob means this key of an array's items, or an object around it."""
    pattern, name = pattern.casefold(), name.casefold()
    return name == pattern or name.startswith(f"{pattern}.") or fnmatchcase(name, pattern)


@dataclass(frozen=True)
class Documents:
    """What is known of a table's documents before its tree is counted."""

    settled: Settled
    asked: Asked
    only_saved: bool = False
    """The tree gets no key that it lacks."""


def take_in_keys(
    tree: Tree, counter: SqlCounter, documents: Documents, saved: Sequence[Column] | None = None
) -> list[str]:
    """Put the keys of each segment in place of those that the search had, and return notes.

    The `saved` columns stay as they are, and the new ones follow them.
    """
    counted, decoded = counter.keys_in(tree.root), documents.settled.decoded
    whole = [d for d in counter.documents if not (d.steps or d.quotes_numbers)]
    times = {address_of(c) for c in tree.columns if c.path and c.role_given and c.moves_on}
    settled = replace(documents.settled, times=times)
    explorers = {
        leaf: Explorer(counted[leaf].seen, _settled_in(leaf, settled, saved or ()))
        for leaf in tree.segments
    }
    roots = {leaf: [e.explore(d.base) for d in whole] for leaf, e in explorers.items()}
    tree.source = replace(tree.source, documents=tuple(d.base for d in whole))
    every: list[Column] = []
    for place, document in enumerate(whole):
        root = united(counted[tree.root].seen, [own[place] for own in roots.values()])
        every += (decoding(c, decoded) for c in columns_of(document, root, counter.key_floor))
    found = documents.asked.applied(every)
    unread = [column.name for column in found if not can_read(column, counter.session.dialect)]
    surveyed = {identity(column): column for column in tree.columns if column.path}
    keys = [_as_surveyed(c, surveyed.get(identity(c))) for c in found if c.name not in unread]
    if saved is None:
        _put_in_place(tree, keys)
    else:
        old = {column.name for column in saved}
        kept = [column for column in tree.columns if column.name in old or not column.path]
        tree.columns = (*kept, *new_keys(kept, [] if documents.only_saved else keys))

    keys = [column for column in tree.columns if column.path]
    for node in tree.nodes:
        own = tallies_of(keys, node.rows, counted[node].of(keys))
        node.tallies = {c.name: own.get(c.name) or node.tallies[c.name] for c in tree.columns}
    tree.revise_columns([confirmed(column, tree.root) for column in tree.columns])
    named = {leaf: own for leaf, own in roots.items() if leaf is not tree.root.rest_below}
    seen = {node: own.seen for node, own in counted.items()}
    left_out = _left_out(every, keys, documents.asked)
    Schemas(tree, seen, named, counter.key_floor, left_out, decoded).settle()

    notes = []
    if any(explorer.cut_short for explorer in explorers.values()):
        most = f"{elements.MAX_PATHS:,}"
        notes.append(
            f"Some kind's documents have over {most} paths. Kept the {most} nearest their top; to "
            "use others, pick a part of them in a --query."
        )
    if unread:
        title = counter.session.dialect.title
        notes.append(f"{title} can't read {listing(unread)}, which stay in the JSON.")
    return notes


def _left_out(
    every: Sequence[Column], kept: Sequence[Column], asked: Asked
) -> Callable[[Key], bool]:
    """Make the test for a key that is to get no typed column."""
    found, wanted = ({*map(address_of, columns)} for columns in (every, kept))

    def is_left_out(key: Key) -> bool:
        if len(key.places[0].way) > 1:
            return bool(key.steps) and any(names_item(p, key.label) for p in asked.exclude)
        addresses = {place.element.address for place in key.places}
        return bool(addresses & found) and not addresses & wanted

    return is_left_out


def saved_maps(columns: Sequence[Column]) -> set[Address]:
    return {address_of(column) for column in columns if column.reading is Reading.SIZE}


def _settled_in(leaf: Node, everywhere: Settled, saved: Sequence[Column]) -> Settled:
    """Keep a segment's maps maps, though a few rows may make one look like an object."""
    # An object that no column counts was kept whole for want of rows, and is judged anew.
    judged = (o for o in leaf.outputs if o.form is not Form.JSON or o.counted)
    typed = [(address_at(route), output) for output in judged for route in output.routes]
    opened = {start for address, _ in typed for start in _holders(address)}
    parents = [(address, output.form) for address, output in typed if output.items]
    lines = {at for at, form in parents if form is Form.ARRAY and at.path not in opened}
    maps = {address for address, form in parents if form is Form.JSON}
    maps |= saved_maps(saved) if leaf.expected else set()
    return replace(everywhere, maps={at for at in maps if at.path not in opened}, lines=lines)


def _holders(address: Address) -> Iterator[str]:
    """Yield the paths of all that an element lies in."""
    return accumulate(address.above.split(MEMBERS), lambda above, key: above + MEMBERS + key)


def _as_surveyed(column: Column, twin: Column | None) -> Column:
    """Give a key its role and bins. One that the sample lacks is judged by its tally."""
    role = column.role if column.role_given else twin.role if twin else Role.CONSTANT
    given = column.role_given or bool(twin and twin.role_given)
    edges = twin.edges if twin else ()
    column = replace(column, stray_paths=bool(twin and twin.stray_paths))
    return replace(column, role=role, role_given=given, edges=edges, in_document=True)


def _put_in_place(tree: Tree, keys: Sequence[Column]) -> None:
    """Make these a new tree's keys, each where its document stands in the table."""
    ruled = [column for column in tree.ruled_columns if column.path]
    keys = [*keys, *new_keys(keys, ruled)]
    plain = [column for column in tree.columns if not column.path]
    check_apart(plain, keys)
    twins = {identity(column): column for column in keys}
    renamed = {c.name: c for c in plain} | {c.name: twins[identity(c)] for c in ruled}
    tree.root.rebind(renamed)
    places = {name: place for place, name in enumerate(tree.source.columns)}
    tree.columns = tuple(sorted([*plain, *keys], key=lambda column: places[column.base]))


def check_apart(plain: Sequence[Column], keys: Sequence[Column]) -> None:
    if twice := sorted({column.name for column in plain} & {column.name for column in keys}):
        raise InputError(f"{listing(twice)} names both a column and a path; rename it in a --query")


def new_keys(kept: Sequence[Column], keys: Sequence[Column]) -> Iterator[Column]:
    """Yield the keys that no kept column reads, under names that are free."""
    siblings = {address_of(column): column for column in kept if column.path}
    held = {identity(column) for column in kept if column.path}
    taken = {column.name for column in kept}
    for column in keys:
        address = address_of(column)
        if identity(column) in held:
            continue
        if sibling := siblings.get(address):
            if column.reading is Reading.PRESENCE:
                continue
            column = replace(column, group=sibling.group, presence=sibling.presence)
        if column.name in taken:
            name = f"{column.group}#{type_read_by(column) or column.reading}"
            column = replace(column, name=unused(name, taken))
        taken.add(column.name)
        yield column
