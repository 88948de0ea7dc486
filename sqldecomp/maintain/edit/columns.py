"""Leaving columns out of a saved tree, and giving them other roles."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from sqldecomp.counting.keys.final import names_item
from sqldecomp.counting.survey.columns import asked_roles
from sqldecomp.engines.describe import matched
from sqldecomp.errors import InputError, unknown
from sqldecomp.maintain.news.typed import Typed, typed_in
from sqldecomp.maintain.reopening import Reopened
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.outputs.typed import Output
from sqldecomp.model.rules import all_conditions
from sqldecomp.model.tree import Tree
from sqldecomp.prose import listing

AnyTree = TypeVar("AnyTree", bound=Tree)


def with_columns_changed(
    opened: Reopened, exclude: Sequence[str], roles: Mapping[str, str]
) -> Reopened:
    """Change the saved tree as `split` would have, had it been given these options too."""
    if not (exclude or roles):
        return opened
    saved = opened.saved
    table = replace(opened.table, columns=saved.columns)
    keys = {own.key for node in saved.nodes for own in typed_in(node.outputs)}
    for pattern in exclude:
        if not (matched(table, [pattern]) or any(names_item(pattern, key) for key in keys)):
            raise unknown("column", pattern, [*(column.name for column in saved.columns), *keys])
    gone = matched(table, exclude)
    given = asked_roles([c for c in saved.columns if c.name not in gone], roles)
    _refuse_ruled(saved, gone, given)

    def changed(tree: AnyTree) -> AnyTree:
        columns = (_with_role(c, given.get(c.name)) for c in tree.columns if c.name not in gone)
        earlier = {k: v for k, v in tree.options.get("kinds", {}).items() if k not in roles}
        options = {
            "exclude": [*dict.fromkeys([*tree.options.get("exclude", ()), *exclude])],
            "kinds": {**earlier, **roles},
        }
        tree = replace(tree, root=tree.root.copy())
        tree.options = {**tree.options, **{name: own for name, own in options.items() if own}}
        tree.revise_columns(columns)
        for node in tree.nodes:
            node.outputs = _kept(node.outputs, (), gone, exclude)
            node.expected = {n: e for n, e in node.expected.items() if n not in gone}
            node.swings = {n: swing for n, swing in node.swings.items() if n not in given}
        return tree

    return replace(opened, saved=changed(saved), as_saved=changed(opened.as_saved))


def _refuse_ruled(tree: Tree, gone: set[str], roles: Mapping[str, Role]) -> None:
    tests = [condition for node in tree.nodes for condition in all_conditions(node.test)]
    needed = {test.column.name for test in tests}.union(*(node.then_by for node in tree.nodes))
    if ruled := sorted(gone & needed):
        raise InputError(f"the rules test {listing(ruled)}; --merge their segments first")
    if len(gone) == len(tree.columns):
        raise InputError("no column is left to use; loosen --exclude")
    quoted = {test.column.name for test in tests if test.mentioned or test.is_range}
    if withheld := sorted(name for name in quoted if roles.get(name) is Role.IDENTIFIER):
        raise InputError(
            f"the rules quote values of {listing(withheld)}; --merge their segments first"
        )


def _with_role(column: Column, role: Role | None) -> Column:
    if role is None:
        return column
    return replace(
        column, role=role, role_given=True, edges=column.edges if role is column.role else ()
    )


def _kept(
    outputs: Iterable[Output], within: tuple[Output, ...], gone: set[str], exclude: Sequence[str]
) -> tuple[Output, ...]:
    return tuple(
        replace(output, items=_kept(output.items, (*within, output), gone, exclude))
        for output in outputs
        if output.counted not in gone
        if not any(names_item(pattern, Typed(within, output).key) for pattern in exclude)
    )
