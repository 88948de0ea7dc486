"""Engine profiles: what each engine can do, read from dialects/*.toml."""

import functools
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from sqldecomp.errors import unknown

_NEEDS_NO_QUOTES = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")


@dataclass(frozen=True, eq=False, kw_only=True)
class Dialect:
    """One engine's profile. dialects/README.md explains each field."""

    name: str
    title: str
    syntax: str
    aliases: Sequence[str] = ()
    url_schemes: Sequence[str] = ()
    driver: str = "server.ServerDriver"
    extra: str | None = None

    max_name_bytes: int
    max_select_list: int
    max_grouping_sets: int = 1
    max_nested_views: int | None = None
    default_schema: str | None = None
    names_schemas: bool = True
    case_sensitive_names: bool = False
    upper_case_names: bool = False
    quote: str | None = None
    rewrites: Sequence[str] = ()

    cells_per_second: float | None = None
    wide_sums: bool = False
    reads_files: bool = False
    guesses_groups: bool = False
    offset_is_a_fence: bool = False
    offset_shields_joins: bool = False
    materialized_ctes: bool = False

    samples: Literal["any", "tables", "none"] = "none"
    block_rows: int | None = None
    chance: str | None = None
    row_hash: str | None = None
    stores: Literal["table", "cache", "none"] = "none"

    snapshots: bool = False
    transactional_ddl: bool = False
    savepoints: bool = False
    view_marker: Literal["comment", "property", "definition"] = "property"
    replaces_views: bool = True
    replace_changes_columns: bool = True
    replace_adds_columns: bool = True
    copies_grants: bool = False
    views_need_schemas: bool = False
    invoker_views: Literal["option", "clause", "none"] = "none"
    dbt_invoker_hook: str | None = None

    binary_text: str = ":text"
    collation_probes: Sequence[str] = ()
    ungroupable_types: Sequence[str] = ()
    groups_exotic_types: bool = False
    dynamic_types: bool = False
    zero_dates: bool = False
    nan_is_unordered: bool = False
    nan_sorts_first: bool = False
    groups_zeros_apart: bool = False
    rounds_floats_twice: bool = False
    lacks: Sequence[str] = ()
    years: Sequence[int] = ()
    years_before_one: str = "iso"
    time_digits: int = 6
    exact_digits: int = 19
    nul_in_text: Literal["function", "escape", "none"] = "function"
    seconds: str
    time_seconds: str | None = None

    types: Mapping[str, str]
    column_types: Mapping[str, str] = field(default_factory=dict)
    literals: Mapping[str, str] = field(default_factory=dict)
    texts: Mapping[str, str] = field(default_factory=dict)
    json: Mapping[str, str] = field(default_factory=dict)
    json_documents: Mapping[str, str] = field(default_factory=dict)
    catalog: Mapping[str, str] = field(default_factory=dict)
    commands: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def folded(self, name: str) -> str:
        """The form in which two quoted names collide."""
        return name if self.case_sensitive_names else name.lower()

    def stored(self, name: str) -> str:
        """The spelling that a query finds without quotes, for a name that we make or are typed."""
        return name.upper() if self.upper_case_names and _NEEDS_NO_QUOTES.fullmatch(name) else name

    def carried(self, name: str, origin: "Dialect") -> str:
        """How a name from another engine is most likely spelled here."""
        if not origin.upper_case_names:
            return self.stored(name)
        unquoted = name.isupper() and _NEEDS_NO_QUOTES.fullmatch(name)
        return name.lower() if unquoted and not self.upper_case_names else name


@functools.cache
def dialects() -> dict[str, Dialect]:
    package = Path(__file__).parents[1]
    # A wheel carries the profiles inside the package; a checkout has them beside it.
    folder = package / "_dialects"
    if not any(folder.glob("*.toml")):
        folder = package.parent / "dialects"
    paths = sorted(folder.glob("*.toml"))
    return {path.stem: Dialect(name=path.stem, **_profile(path)) for path in paths}


def _profile(path: Path) -> dict[str, Any]:
    own = tomllib.loads(path.read_text(encoding="utf-8"))
    if "extends" not in own:
        return {"syntax": path.stem, **own}
    base = _profile(path.with_stem(own.pop("extends")))
    tables = {key: base.get(key, {}) | v for key, v in own.items() if isinstance(v, dict)}
    return base | {"aliases": (), "url_schemes": ()} | own | tables


def get_dialect(name: str) -> Dialect:
    for dialect in dialects().values():
        if name.lower() in (dialect.name, *dialect.aliases):
            return dialect
    raise unknown("dialect", name, dialects())
