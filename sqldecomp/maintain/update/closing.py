"""Giving `other` to a tree of format 1, in which one side of each split took all else."""

from collections.abc import Iterator

from sqldecomp.counting.sql_counter import SqlCounter, count_rules
from sqldecomp.maintain.reopening import Reopened
from sqldecomp.model.conditions import Condition
from sqldecomp.model.names import REST_NAME, unused
from sqldecomp.model.phrases import value_label
from sqldecomp.model.rules import plain_conditions
from sqldecomp.model.tree import Node, Tree
from sqldecomp.prose import listing
from sqldecomp.splitting.settings import Method


def lacks_other(tree: Tree) -> bool:
    """Tell a tree of format 1, saved again or not. treeGrow's is binary in every format."""
    return bool(tree.root.children) and not tree.root.rest_below and tree.method != Method.TREEGROW


def with_other(opened: Reopened) -> tuple[Node, list[str]]:
    """Close the rules around the rows of the whole scope, so that none moves. Say what was done."""
    # Only the searches need numpy, which is slow to load.
    from sqldecomp.splitting.search.closing import closed

    saved, session, relation = opened.saved, opened.session, opened.whole().relation
    [rows] = count_rules(session, relation, [()])
    counter = SqlCounter(session, relation, rows, saved.ruled_columns, rows, opened.progress)
    opened.progress.start("Closing the rules")
    root = closed(saved.root, counter, lambda node: 0)
    pairs = list(zip(saved.root.walk(), root.walk(), strict=True))[1:]
    for old, new in pairs:
        new.test = (_with_what_it_had(old, new),)
    root.add_rest()
    rest = root.children[-1]
    rest.name = unused(REST_NAME, (node.name for node in saved.nodes))
    notes = [
        f"This tree had no {rest.name}. Its rules now take only what they have seen, and leave "
        f"the rest to {rest.name}. No row has moved."
    ]
    return root, [*notes, *_caveats([(old, new) for old, new in pairs if not new.children])]


def _with_what_it_had(old: Node, new: Node) -> Condition:
    """Keep the NULLs and values that the node had when it was saved, though it has none today."""
    before, after = old.condition, new.condition
    assert before
    assert after
    tally = old.tallies[before.column.name]
    if before.admits_unseen and not after.admits_unseen:
        after = Condition.among(
            after.column, dict.fromkeys([*after.listed, *tally.values]), null=after.null
        )
    after = after.with_null(after.null or (before.null and tally.present < old.rows))
    return before if after.never_holds else after


def _caveats(leaves: list[tuple[Node, Node]]) -> Iterator[str]:
    still_open = [
        new.name for _, new in leaves if any(c.admits_unseen for c in plain_conditions(new.rule))
    ]
    if still_open:
        yield (
            f"Unseen values still go to {listing(still_open)}, whose own are too many or too rare "
            "to list."
        )
    for old, new in leaves:
        for condition in plain_conditions(new.rule):
            tally = old.tallies[condition.column.name]
            all_named = tally.present == sum(tally.values.values())
            strangers = [
                value_label(value)
                for value in condition.listed
                if value not in tally.values and all_named
                if not any(value in c.listed for c in plain_conditions(old.rule))
            ]
            if strangers:
                yield (
                    f"{new.name} has taken in {condition.column.name} {listing(strangers, 4)} "
                    f"since it was saved, and keeps those rows. edit --split {new.name} parts them."
                )
