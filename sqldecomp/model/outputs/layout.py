"""The columns of each narrow segment or branch, in order, and those that it leaves out."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqldecomp.errors import InputError
from sqldecomp.model import names, paths
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.outputs.expectations import Expectations, only_placeholders
from sqldecomp.model.outputs.naming import KEY, POSITION, parent_names
from sqldecomp.model.outputs.typed import Form, Output, Route, Spelling, all_outputs
from sqldecomp.model.tree import Expectation, Node, Tree
from sqldecomp.model.values import Value


@dataclass(frozen=True)
class Field:
    """One column of a narrow segment."""

    name: str
    base: str
    """The table's column that it is, or lies in."""
    column: Column | None = None
    """The tree's column that counts its values, if one does."""
    expected: Expectation = Expectation()  # noqa: RUF009
    is_document: bool = False
    output: Output | None = None
    """For a JSON key."""
    read_as: tuple[Form, tuple[Spelling, ...]] | None = None
    """For a column of the table to which the settings give another type."""


@dataclass(frozen=True)
class Layout:
    fields: Sequence[Field]
    """The table's own columns, then the JSON keys, then the documents that those lie in."""
    left_out: Mapping[str, Condition] = field(default_factory=dict)
    """For each of the table's other columns, what a row would meet that has a real value there."""
    outputs: Sequence[Output] = ()
    """Those of its fields, and any that are only there for a child or its key."""
    holders: Sequence[Output] = ()
    """The arrays and maps among them that have children."""
    parent_key: Sequence[Field] = ()
    """What tells a child's rows their parent: its key, or else all its single values."""
    documents: Mapping[str, Column] = field(default_factory=dict)
    """For each column of documents, one of its keys, which knows its type."""
    nulls: Sequence[Value] = ()
    """The values of keys that stand for NULL."""
    altered: Collection[str] = ()
    """The table's columns that the settings rename, retype or drop."""

    @property
    def keys(self) -> list[Field]:
        return [field for field in self.fields if field.output]

    @property
    def stored(self) -> set[str]:
        """The table's columns that it has under their own names."""
        same = {f.base for f in self.fields if not f.output and f.name == f.base}
        return same.difference(self.altered)

    @property
    def children(self) -> list["Child"]:
        """List them at all depths, each before its own."""
        return [Child(self, (*within, o)) for within, o in all_outputs(self.holders) if o.items]


@dataclass(frozen=True)
class Child:
    """The model with a row for each item of an array, or for each key of a map."""

    layout: Layout
    chain: tuple[Output, ...]
    """The arrays and maps that lead to it from the node's rows, and its own last."""

    @property
    def output(self) -> Output:
        return self.chain[-1]

    @property
    def name(self) -> str:
        return "__".join(holder.name for holder in self.chain)

    @property
    def places(self) -> list[str]:
        """Name the column that holds the position or key in each of its chain."""
        *above, own = (POSITION if holder.form is Form.ARRAY else KEY for holder in self.chain)
        further = [f"{holder.name}_{n}" for holder, n in zip(self.chain, above[:-1], strict=False)]
        return [*parent_names([*further, *above[-1:]], ()), own]

    @property
    def parent_fields(self) -> dict[str, Field]:
        """Name the node's columns that each of its rows has."""
        fields = self.layout.parent_key
        taken = [*self.places, *(item.name for item in self.output.items)]
        # `parent_position` is an item's place in its array.
        own = ["file_position" if f.name == paths.POSITION else f.name for f in fields]
        return dict(zip(parent_names(own, taken), fields, strict=True))


def narrow_layouts(
    tree: Tree,
    columns: Sequence[str],
    readable: Callable[[Route], bool],
    *,
    shared_children: bool = False,
) -> dict[Node, Layout]:
    """Lay out the segments and branches of a table that has these columns, parents first.

    With `shared_children`, an array that several segments have gets one child, of the root.
    """
    if tree.estimated:
        raise InputError("--narrow needs exact counts; split again without --estimate")
    expectations = Expectations(tree)
    layouts: dict[Node, Layout] = {}
    for node in tree.nodes:
        outputs = _readable(node, columns, readable)
        if node.rest:
            if node.parent in layouts:
                layouts[node] = _for_the_rest(layouts[node.parent])
        elif (expected := expectations.of(node)) or not node.children:
            layouts[node] = _layout(tree, node, columns, outputs, expected)
    if shared_children and tree.root.children:
        outputs = _readable(tree.root, columns, readable)
        return _with_shared_children(tree, columns, outputs, layouts)
    return layouts


def _readable(
    node: Node, columns: Sequence[str], readable: Callable[[Route], bool]
) -> tuple[Output, ...]:
    """Keep the typed columns that the engine can reach in a table with these columns."""

    def kept(outputs: Iterable[Output], start: int) -> tuple[Output, ...]:
        return tuple(
            replace(output, items=kept(output.items, 0)) if output.items else output
            for output in outputs
            if all(readable(route[start:]) for route in output.routes)
        )

    return kept((output for output in node.outputs if output.key[0] in columns), 1)


def _with_shared_children(
    tree: Tree, columns: Sequence[str], outputs: Sequence[Output], below: Mapping[Node, Layout]
) -> dict[Node, Layout]:
    keys = [
        {f.column for f in below[leaf].parent_key if f.expected.key}
        for leaf in tree.root.named_leaves()
    ]
    expected = {c.name: Expectation(key=True) for c in set.intersection(*keys) if c}
    whole = _layout(tree, tree.root, columns, outputs, expected, keeps_all=True)
    shared = {(holder.key, holder.form) for holder in whole.holders}
    own = {
        node: replace(layout, holders=[h for h in layout.holders if (h.key, h.form) not in shared])
        for node, layout in below.items()
    }
    return {tree.root: replace(whole, fields=[Field(name, name) for name in columns]), **own}


def _for_the_rest(branch: Layout) -> Layout:
    """Give a branch's `other` the branch's columns, and claim nothing of rows not yet seen."""
    fields = [replace(f, expected=Expectation(key=f.expected.key)) for f in branch.fields]
    return replace(branch, fields=fields)


def _layout(
    tree: Tree,
    node: Node,
    columns: Sequence[str],
    outputs: Sequence[Output],
    expected: Mapping[str, Expectation],
    *,
    keeps_all: bool = False,
) -> Layout:
    counted = {column.base: column for column in tree.columns if not column.path}
    keys = {column.name: column for column in tree.columns if column.path}
    documents = {key.base: key for key in keys.values() if key.base in columns}
    left_out = {
        name: Condition.present(column, but=only_placeholders(node.tallies[column.name]))
        for name in columns
        if (column := counted.get(name)) and column.name not in expected
    }
    if keeps_all or len(left_out) == len(columns) or not (node.rows or expected):
        left_out = {}

    def of_key(output: Output) -> Field:
        claims = expected.get(output.counted or "", Expectation())
        claims = claims if output.as_counted else Expectation(key=claims.key)
        return Field(
            output.name, output.key[0], keys.get(output.counted or ""), claims, output=output
        )

    typed = [of_key(output) for output in outputs if not output.is_document]
    taken = [field.name for field in typed]

    def own(name: str) -> Field:
        # A column that the table gained after a key had taken its name gives way.
        others = [*taken, *(other for other in columns if other != name)]
        shown = names.unused(name, others) if name.casefold() in taken else name
        column = counted.get(name)
        return Field(shown, name, column, expected.get(name, Expectation()), name in documents)

    plain = [own(name) for name in columns if name not in left_out and name not in documents]
    single = [f for f in plain if f.base != paths.RECORD]
    single += [f for f in typed if f.output and not f.output.form.is_json]
    return Layout(
        [*plain, *typed, *(own(name) for name in columns if name in documents)],
        left_out,
        outputs,
        [output for output in outputs if output.items],
        [field for field in single if field.expected.key] or single,
        documents,
        [*dict.fromkeys(null for key in keys.values() for null in key.nulls)],
    )
