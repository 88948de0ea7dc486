"""A guide to a table's columns."""

from dataclasses import dataclass
from typing import Any, Unpack

from sqldecomp.counting.keys.final import take_in_keys
from sqldecomp.counting.survey.columns import confirmed
from sqldecomp.model.privacy import may_profile, withhold_values
from sqldecomp.model.tree import Node, Tree
from sqldecomp.publish import terminal
from sqldecomp.sources.opening import Counted, TableOptions, open_surveyed

_TOP_VALUES = 10


@dataclass(frozen=True, repr=False)
class Profile:
    """Each column's role, presence, top values and homogeneity, counted on the whole table."""

    tree: Tree
    """The table as a tree of one node."""
    distinct: dict[str, int]

    def to_dict(self) -> dict[str, Any]:
        root = self.tree.root
        columns = []
        for column in self.tree.columns:
            tally = root.tallies[column.name]
            top = list(tally.values.items())[:_TOP_VALUES]
            columns.append(
                {
                    "name": column.name,
                    "type": column.type.value,
                    "kind": column.role.value,
                    "present": tally.present,
                    "distinct": self.distinct[column.name],
                    "homogeneity": tally.agreeing / root.rows,
                    "top_values": [{"value": value.text, "rows": rows} for value, rows in top],
                }
            )
        return {
            "table": self.tree.source.table,
            "rows": root.rows,
            "row_weight": self.tree.source.row_weight,
            "homogeneity": root.homogeneity,
            "columns": columns,
            "set_aside": dict(self.tree.set_aside),
        }

    def __repr__(self) -> str:
        return terminal.as_text(terminal.profile_view(self.tree, self.distinct))


def profile(
    source: object,
    table: str | None = None,
    *,
    row_weight: str | None = None,
    **options: Unpack[TableOptions],
) -> Profile:
    """Describe each column. The arguments are those of `split`."""
    with open_surveyed(source, table, options, Counted(row_weight, flat=True)) as surveyed:
        root, counter = Node(), surveyed.table
        counter.progress.start("Counting the columns", len(counter.columns))
        [filled] = counter.sums(root, [root])
        counter.verify(root)
        columns = tuple(confirmed(column, root) for column in surveyed.surveys)
        source, set_aside = surveyed.described.source, surveyed.set_aside
        tree = Tree(source, "profile", root.rows, columns, root, set_aside, [*surveyed.notes])
        if surveyed.documents:
            tree.notes += take_in_keys(tree, counter, surveyed.documents)
            filled |= counter.keys_in(root)[root].of(tree.columns)
    withhold_values(tree, may_profile)
    distinct = {c.name: filled[c.name].distinct if c.name in filled else 0 for c in tree.columns}
    return Profile(tree, distinct)
