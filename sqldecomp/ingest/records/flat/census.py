"""Counting the paths of all records, by the walk that finds those of any documents."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlglot import exp

from sqldecomp.documents import arrays
from sqldecomp.documents.addresses import ADDRESS, Address
from sqldecomp.documents.elements import ElementCounts, Seen
from sqldecomp.documents.looks import Look
from sqldecomp.documents.walk import DEEPEST, Walk, summed
from sqldecomp.documents.wrappers import VALUE_FIELDS
from sqldecomp.engines.session import Session
from sqldecomp.ingest.records import limits, sql
from sqldecomp.model.paths import DOCUMENT, Steps
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, number, ref, refs, string
from sqldecomp.sqlgen.render import fill

_DEPTHS = (1, 2, 3, 4, 6, 8, 12, 16)
_FIRST_RECORDS = 5000
_LONGEST_RECORD = 100_000


@dataclass(frozen=True)
class PathCounts:
    seen: Seen
    """With the rare keys too. Its rows are exact, and its values only some."""
    key_lists: Mapping[Steps, Mapping[Steps, None]]
    """For each path: the lists of keys that its objects have in the first records, in order."""
    is_complete: bool
    """No path, and no type of one, was too rare to be fetched."""


def count_paths(reader: Session, documents: Expr) -> PathCounts:
    """Walk one `node` of each structure, which stands for all that have it."""
    values = "|".join(name.replace("()", r"\(\)") for name in sorted(VALUE_FIELDS))
    pairs = string(rf'(?i)\[\{{(?:"[^"]*":"\w+",){{0,3}}"(?:{values})":')
    rows = build.subquery(documents, "documents")
    query = sql.template("specimens", documents=rows, pairs=pairs)
    with sql.kept(reader, "specimens", query) as specimens:
        found = _walked(reader, specimens)
    seen = Seen()
    for *address, type, look, times, instances in found:
        seen.counts.setdefault(Address(*address), ElementCounts()).add(
            type, Look(look), times, instances
        )
    return PathCounts(seen, _key_lists(reader, rows), len(found) < limits.MAX_PATHS)


def _walked(reader: Session, specimens: Expr) -> list[tuple[Any, ...]]:
    # Each level of the walk takes time to plan, even if no row gets there.
    fitting = ((sql.is_plain_json(ref("node"), n), number(n)) for n in _DEPTHS)
    needed = exp.Max(this=build.case(fitting, number(DEEPEST)))
    [(levels,)] = reader.fetch(build.select([needed], specimens.copy()))
    walk = Walk(reader.dialect, [], string(DOCUMENT))
    rows = walk.finished(walk.started(build.select([exp.Star()], specimens.copy())), levels)
    cells = build.subquery(arrays.cells(walk, rows, []), "cells")
    query = summed(cells, [*ADDRESS, "node_type", "look"], arrays.COUNTS)
    order = [exp.Length(this=ref("above")), *refs(ADDRESS)]
    query.order_by(build.descending(ref("times")), *map(build.ascending, order), copy=False)
    return reader.fetch(query.limit(limits.MAX_PATHS))


def _key_lists(reader: Session, rows: Expr) -> dict[Steps, dict[Steps, None]]:
    first = build.subquery(build.select([ref("node")], rows).limit(_FIRST_RECORDS), "first")
    outline = fill(reader.dialect.json["structure"], reader.dialect, node=ref("node"))
    short = exp.LTE(this=build.call("STRLEN", ref("node")), expression=number(_LONGEST_RECORD))
    outlines = dict.fromkeys(reader.fetch(build.select([outline], first, where=short)))
    found: dict[Steps, dict[Steps, None]] = defaultdict(dict)
    waiting: list[tuple[Steps, Any]] = [((), json.loads(outline)) for (outline,) in outlines]
    for steps, part in waiting:
        if isinstance(part, list):
            waiting.append((steps, part[0]))
        elif isinstance(part, dict):
            found[steps][tuple(part)] = None
            waiting += [((*steps, k), v) for k, v in part.items() if not isinstance(v, str)]
    return found
