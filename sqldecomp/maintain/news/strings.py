"""Letting a saved tree read the JSON that has come to lie in strings."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from sqldecomp.counting.keys.strings import decoding
from sqldecomp.documents.addresses import Address, address_at, address_of, type_read_by
from sqldecomp.maintain.finding import Finding
from sqldecomp.maintain.reopening import Reopened
from sqldecomp.model.columns import Column
from sqldecomp.model.outputs.typed import Form, Output, Route, Turn
from sqldecomp.model.tree import Node, Tree


def may_decode(saved: Tree, address: Address, *, change_rules: bool) -> bool:
    """Refuse strings that a rule takes for text. Without `change_rules`, refuse all in use."""
    if not change_rules:
        return not any(decoding(column, [address]).decodes for column in saved.columns)
    needed = {c.name for c in saved.ruled_columns}.union(*(n.then_by for n in saved.nodes))
    return not any(c.name in needed and _is_text_at(c, [address]) for c in saved.columns)


def _is_text_at(column: Column, addresses: Collection[Address]) -> bool:
    is_plain = bool(column.path) and len(column.path) not in column.decodes
    return is_plain and address_of(column) in addresses and type_read_by(column) == "string"


def with_strings_decoded(opened: Reopened, decoded: Collection[Address]) -> Reopened:
    """Make the saved columns read through these strings. Those that counted them as text go."""
    saved = opened.saved
    columns = tuple(decoding(c, decoded) for c in saved.columns if not _is_text_at(c, decoded))
    if columns == saved.columns:
        return opened
    measured = tuple(decoding(column, decoded) for column in saved.measured)
    return replace(
        opened,
        saved=replace(saved, columns=columns, root=rebound(saved.root, columns, decoded)),
        as_saved=replace(opened.as_saved, measured=measured),
    )


def rebound(root: Node, columns: Collection[Column], decoded: Collection[Address]) -> Node:
    """Copy a root, with rules on these columns, and typed columns that decode as they do."""
    root, by_name = root.copy(), {column.name: column for column in columns}
    root.rebind(by_name)

    def turning(output: Output) -> Output:
        if output.counted and output.counted not in by_name:
            output = replace(output, counted=None, as_counted=False)
        routes = (_turning(route, decoded, output.form is Form.TEXT) for route in output.routes)
        return replace(output, routes=tuple(routes))

    for node in root.walk():
        node.outputs = tuple(map(turning, node.outputs))
        node.tallies = {name: tally for name, tally in node.tallies.items() if name in by_name}
    return root


def _turning(route: Route, decoded: Collection[Address], is_text: bool) -> Route:
    """Add the turns into strings. A column that has held a whole string goes on holding it."""
    steps: Route = ()
    for end, step in enumerate(route, start=1):
        steps += (step,)
        may_turn = route[end] is not Turn.DECODE if route[end:] else not is_text
        if may_turn and step is not Turn.DECODE and address_at(steps) in decoded:
            steps += (Turn.DECODE,)
    return steps


def string_findings(opened: Collection[Address], refused: Collection[Address]) -> Iterator[Finding]:
    """Name the strings that are decoded from now on, and the whole documents that could be."""
    for address in sorted(opened):
        name = ".".join(address.steps)
        message = f"the JSON inside the strings of {name} is now read"
        yield Finding("JSON in strings", message, False, column=name)
    for name in sorted(address.member for address in refused if not address.above):
        message = f"{name} seems to hold JSON inside strings, which only update takes in"
        yield Finding("JSON in strings", message, False, column=name)
