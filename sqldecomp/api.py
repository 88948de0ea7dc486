"""One function for each command. `sqldecomp` offers all of these under its own name."""

from sqldecomp.clustering.api import Clustering, cluster
from sqldecomp.clustering.distances import delta_distance, omega_distance
from sqldecomp.comparing.api import compare
from sqldecomp.comparing.result import Comparison
from sqldecomp.errors import DatabaseError, Error, InputError
from sqldecomp.maintain.check.api import Check, check
from sqldecomp.maintain.diff.api import Diff, diff
from sqldecomp.maintain.edit.api import edit
from sqldecomp.maintain.update.api import update
from sqldecomp.model.tree import Node
from sqldecomp.publish.dbt.api import dbt
from sqldecomp.publish.fields.api import schema
from sqldecomp.publish.report.api import Report, report
from sqldecomp.publish.tree import UserTree as Tree
from sqldecomp.publish.tree import show
from sqldecomp.publish.views.api import sql, views
from sqldecomp.scanning.api import scan
from sqldecomp.scanning.result import Ranking
from sqldecomp.sources.load import load
from sqldecomp.splitting.api import split
from sqldecomp.splitting.forecast import dry_run
from sqldecomp.splitting.profile import Profile, profile

__all__ = [
    "Check",
    "Clustering",
    "Comparison",
    "DatabaseError",
    "Diff",
    "Error",
    "InputError",
    "Node",
    "Profile",
    "Ranking",
    "Report",
    "Tree",
    "check",
    "cluster",
    "compare",
    "dbt",
    "delta_distance",
    "diff",
    "dry_run",
    "edit",
    "load",
    "omega_distance",
    "profile",
    "report",
    "scan",
    "schema",
    "show",
    "split",
    "sql",
    "update",
    "views",
]
