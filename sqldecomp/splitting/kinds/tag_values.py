"""A segment for each of the tag's values, or for each group of similar ones."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.tag_census import Census
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import filled
from sqldecomp.model.limits import MAX_KINDS
from sqldecomp.model.rules import Rule, any_of
from sqldecomp.model.tree import Node
from sqldecomp.prose import listing, plural
from sqldecomp.splitting.kinds.information import DIGITS
from sqldecomp.splitting.kinds.merging import merge_cheapest
from sqldecomp.splitting.search.crosstab import Floats

# Kinds that fill the same columns are nearer than kinds that hold the same values.
_VALUE_WEIGHT = 0.3


def tag_tests(tag: Column, census: Census) -> tuple[list[Rule], list[str]]:
    """Return a test for each of the tag's values, the largest first, and notes."""
    labels, notes = census.labels[:MAX_KINDS], []
    if len(census.labels) > MAX_KINDS:
        notes.append(
            f"{tag.name} has over {MAX_KINDS} values. Those with the fewest rows are in other."
        )
    varied = [label.folded.text for label in labels if label.spellings > 1]
    if varied:
        notes.append(
            f"{plural(len(varied), 'value')} of {tag.name} came in several spellings, which differ "
            f"only in case or padding and share a segment: {listing(varied, 4)}."
        )
    values = [label.folded if varied else label.value for label in labels]
    return [(Condition.among(tag, [v], folded=bool(varied)),) for v in values], notes


def odd_values(root: Node) -> list[str]:
    """Write a note for each kind column that has odd values under some node."""
    odd = (str(node.kind_column) for node in root.walk() if node.unnamed and node.unnamed.odd)
    return [
        f"Odd values of {tag}, such as ids, paths or personal ones, are in other and not "
        f"quoted. --as {shlex.quote(f'{tag}=category')} takes them for kinds."
        for tag in dict.fromkeys(odd)
    ]


def grouped_tests(sample: SqlCounter, tests: Sequence[Rule], groups: int) -> list[Rule]:
    """Join the tests whose rows are most alike, by Ward's method, until so many are left."""
    root = Node()
    nodes = root.branch(tests)
    root.add_rest()
    replace(sample).tally(root, [root, *nodes])
    centres = np.array([_profile(node, root, sample.columns) for node in nodes])
    rows = np.array([max(node.rows, 1) for node in nodes], dtype=float)
    members = {index: [test] for index, test in enumerate(tests)}

    def costs_of(one: int) -> Floats:
        costs: Floats = (
            ((centres - centres[one]) ** 2).sum(axis=1) * rows * rows[one] / (rows + rows[one])
        )
        return np.round(costs, DIGITS)

    def absorb(one: int, other: int) -> None:
        centres[one] = np.average(centres[[one, other]], axis=0, weights=rows[[one, other]])
        rows[one] += rows[other]
        members[one] += members.pop(other)

    merge_cheapest(len(tests), costs_of, absorb, groups)
    return [any_of(members[index]) for index in sorted(members, key=lambda index: -rows[index])]


def _profile(node: Node, root: Node, columns: Sequence[Column]) -> list[float]:
    """The share of a node's rows that fill each column, have each value, and lie in each bin."""
    shares: list[float] = []
    for column in columns:
        tally = node.tallies[column.name]
        shares.append(filled(node, column))
        if node.condition and column.name != node.condition.column.name:
            named = [tally.values.get(value, 0) for value in root.tallies[column.name].values]
            below = np.cumsum(tally.histogram) / np.sqrt(len(tally.histogram) or 1)
            shares += [_VALUE_WEIGHT * rows for rows in (below if column.edges else named)]
    return [rows / max(node.rows, 1) for rows in shares]
