"""Centre-based clustering, and labelling rows by it."""

import dataclasses
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from sqldecomp import files, overwriting
from sqldecomp.clustering import request as asked
from sqldecomp.clustering import result
from sqldecomp.clustering import terminal as cluster_report
from sqldecomp.clustering.clusterer import Clusterer
from sqldecomp.clustering.distances import Record
from sqldecomp.clustering.request import ClusterRequest, Framework, Sizes
from sqldecomp.clustering.space import Centres
from sqldecomp.clustering.sql.coordinates import Locator
from sqldecomp.clustering.sql.distances import labelled
from sqldecomp.engines.logs import log_file
from sqldecomp.errors import InputError, unknown
from sqldecomp.files import PathLike
from sqldecomp.publish import terminal
from sqldecomp.publish.models.names import ModelNames
from sqldecomp.publish.views.writer import ViewChanges, ViewWriter
from sqldecomp.sources.connections import Access, connect, files_of, open_log
from sqldecomp.sources.opening import Counted, TableOptions, open_surveyed
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import render

PerColumn = float | Mapping[str, float] | Mapping[str, str] | None
labelling_query = overwriting.told_by(
    "query of clusters",
    r"(?is)(SELECT|WITH)\s.*\bSQRT\(\w*nearest( \+ \w*base)?\) AS .*\) (AS )?assigned;\s*\Z",
    size=1 << 26,
)


@dataclass(frozen=True, repr=False, eq=False)
class Clustering(result.ClusterOutcome):
    """The result of `cluster`: centres, exact figures, and a way to label rows."""

    def sql(self, dialect: str | None = None) -> str:
        """A query for all rows in scope, with `cluster` and `cluster_distance` added."""
        target = get_dialect(dialect or self.tree.source.dialect)
        return render(self._query(Relation.of(self.tree.source, target)), target, pretty=True)

    def view(
        self,
        source: object,
        *,
        schema: str | None = None,
        prefix: str | None = None,
        replace: bool = False,
        owner_rights: bool = False,
        log_sql: PathLike | None = None,
        force: bool = False,
    ) -> ViewChanges:
        """Create that query as the view `<prefix>_clusters`. The log is appended to."""
        self._centres()
        with (
            open_log(log_sql, source, force=force, mode="a") as log,
            connect(source, Access.WRITE, log) as session,
            session.transaction(write=True),
        ):
            name = f"{ModelNames.of(self.tree, session.dialect, prefix, None).prefix}_clusters"
            writer = ViewWriter(
                session, self.tree, None, name, dry_run=False, owner_rights=owner_rights
            )
            return writer.create_one(schema, replace, self._query)

    def to_dict(self) -> dict[str, Any]:
        return cluster_report.to_dict(self) | {"sql": self.sql() if self.centres else None}

    def __repr__(self) -> str:
        return terminal.as_text(cluster_report.view(self))

    def _query(self, table: Relation) -> Expr:
        return labelled(Locator(self.space, table, self.columns), self._centres())

    def _centres(self) -> Centres:
        check_can_label(self.space.framework)
        if self.centres is None:
            raise InputError(
                "the labelling SQL would quote a centre of fewer than 5 rows; "
                "lower -k, leave out the far rows with --where, or pass --quote-small"
            )
        return self.centres


def check_can_label(method: str) -> None:
    if method == Framework.BASELINE:
        raise InputError(
            "the baseline can't label rows, since its indexes change with the data; "
            "use --method delta or omega"
        )


def cluster(
    source: object,
    table: str | None = None,
    *,
    method: str = "delta",
    k: Sizes | None = None,
    omega: PerColumn = None,
    delta: PerColumn = None,
    structure_weight: PerColumn = None,
    scale: bool = True,
    centres: Sequence[Record] | PathLike | None = None,
    starts: int = asked.DEFAULT_STARTS,
    iterations: int = asked.DEFAULT_ITERATIONS,
    seed: int = 0,
    quote_small: bool = False,
    **options: Unpack[TableOptions],
) -> Clustering:
    """Cluster a table's rows around centres, inside its database.

    The arguments are the options of `sqldecomp cluster`; those that take COL=X there take a
    mapping here. `centres` are where to start: a mapping from column to value for each.
    """
    if method not in list(Framework):
        raise unknown("method", method, Framework)
    if isinstance(centres, str | os.PathLike):
        log, force = options.get("log_sql"), options.get("force", False)
        overwriting.check_outputs((log, log_file), sources=files_of(centres), force=force)
        centres = _read_centres(centres)
    if k is None:
        k = asked.DEFAULT_SIZES if centres is None else len(centres)
    request = ClusterRequest(
        framework=Framework(method),
        sizes=asked.parse_sizes("-k", k),
        scale=scale,
        omega=asked.per_column("--omega", omega, least=-asked.HUGE),
        delta=asked.per_column("--delta", delta),
        structure_weights=asked.per_column("--structure-weight", structure_weight),
        roles=options.get("kinds") or {},
        centres=centres or (),
        starts=starts,
        iterations=iterations,
        seed=seed,
        exact=options.get("exact", False),
        quote_small=quote_small,
    )
    with open_surveyed(source, table, options, Counted(flat=True)) as surveyed:
        found = Clusterer(surveyed, request.for_columns(surveyed.names)).run()
    return Clustering(
        **{field.name: getattr(found, field.name) for field in dataclasses.fields(found)}
    )


def _read_centres(path: PathLike) -> list[Record]:
    """A list of centres, or what `cluster --json` printed."""
    try:
        data = json.loads(files.read_text(path))
        centres = (
            [found["centre"] for found in data["clusters"]] if isinstance(data, dict) else data
        )
    except (ValueError, LookupError, TypeError, RecursionError):
        centres = None
    if not (isinstance(centres, list) and centres and all(isinstance(c, dict) for c in centres)):
        raise InputError(
            f'{path} holds no centres, or lacks some; write [{{"price": 15}}, …] in JSON'
        )
    return centres
