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
    """One engine's profile. In a template, each `:name` is replaced by a tree, never by text."""

    name: str
    """The file's name, which `--dialect` takes, as it does the `aliases`."""
    aliases: Sequence[str] = ()
    title: str
    """Its name in messages."""
    syntax: str
    """sqlglot's dialect. The default is the file's name, or that of the profile that it extends."""
    url_schemes: Sequence[str] = ()
    driver: str = "server.ServerDriver"
    """Its class in engines/drivers."""
    extra: str | None = None
    """The extra that installs its client."""

    max_name_bytes: int
    max_select_list: int
    max_grouping_sets: int = 1
    """Names and statements are cut to fit these three. One grouping set means none."""
    max_statement_bytes: int | None = None
    """A longer statement is cut in two where that can be done, and otherwise refused."""
    max_view_characters: int | None = None
    """A view with longer SQL is refused."""
    max_nested_views: int | None = None
    """Deeper dbt models read the table instead of their parent."""
    default_schema: str | None = None
    """Where a table without a schema is, for a dbt source that we declare."""
    names_schemas: bool = True
    """If False, a statement names a table without its schema."""
    case_sensitive_names: bool = False
    """If True, "a" and "A" are two columns. If False they collide, even in quotes."""
    upper_case_names: bool = False
    """If True, a name without quotes is stored in upper case. If False, ours stay as written."""
    quote: str | None = None
    """The quote around names, where sqlglot's is not the one to use."""
    rewrites: Sequence[str] = ()
    """The corrections in rewrites.py that sqlglot's SQL needs here."""
    reads_files: bool = False
    """If True, the engine reads our files and frames itself. If False, `load` copies rows in."""

    cells_per_second: float | None = None
    """A rough speed of counting on two cores. Without it, no time is forecast."""
    cheap_scans: bool = False
    """If True, a statement costs no more than the columns that it reads, so each sort of column
    gets a scan of its own. If False, all columns share one where they can."""
    unpivots: Literal["case", "arrays", "structs", "array_join", "clause"] = "case"
    """How a row becomes a row for each column: by a CASE on a joined list of their numbers, by
    unnesting arrays of them, by inlining an array of structs, with ARRAY JOIN, or with UNPIVOT."""
    wide_sums: bool = False
    """If True, a SUM of 64-bit integers has 128 bits, and a large table's leaves are counted in
    its lanes. If False, the leaf is one more GROUP BY key."""
    lookup: str | None = None
    """The one at `:index`, from 0, of the `:numbers` in a text with commas. The default is a CASE,
    which takes longer to plan and more memory."""
    shares_sorts: bool = False
    """If True, a second window on the same keys and one more costs little, and less than a join."""
    rescans_partitions: bool = False
    """If True, a window's MIN or MAX goes through its whole partition again for each row."""
    guesses_groups: bool = False
    """If True, the planner takes a CASE for a key with many values and sorts, so we join the list
    of its values. If False, we group by the CASE itself."""
    fence: int | str | None = None
    """Where a subquery's expressions are computed again at each use: the OFFSET that stops it."""
    lateral_fences: bool = False
    """If True, a model parses its documents in a LATERAL subquery, since a `fence` around its rows
    would keep a reader's WHERE from the table's indexes."""
    offset_shields_joins: bool = False
    """If True, long expressions above joins need an OFFSET 0 between, or planning takes minutes."""
    materialized_ctes: bool = False
    """If True, a sample's CTE is marked MATERIALIZED. If False, the engine lacks that keyword."""

    samples: Literal["any", "tables", "none"] = "none"
    """What a seeded TABLESAMPLE works on. Anything else is sampled by `row_hash` or `chance`."""
    sampled_block_rows: int | None = None
    """About how many rows a block has, if a seeded TABLESAMPLE SYSTEM skips the other blocks."""
    block_rows: int | None = None
    in_blocks: str | None = None
    """The rows of a block that can be skipped unread, and a test that draws a row: a 64-bit hash of
    its block is below `:blocks`, and one of its own place is below `:rows`."""
    row_hash: str | None = None
    """A 64-bit hash of `:text`."""
    chance: str | None = None
    """Without `row_hash`: a repeatable number from 0 to 1, which may use the row's `:position`.
    A sample of weighted rows needs one of the two, whatever `samples` says."""
    stores: Literal["table", "cache", "none"] = "none"
    """What keeps the sample. With none, each statement draws it again."""
    drops_stored_as: str = "TABLE"
    """The words between DROP and the name of what keeps it."""
    bills_bytes: bool = False
    """If True, each read of a column is paid for, so we read once where sorting would do, and stop
    if the sample can't be kept. If False, time is what counts."""

    snapshots: bool = False
    """If True, all statements of a run see the same rows. If False, we recount them at the end."""
    time_travel: Literal["clock", "history", "none"] = "none"
    """What names a table's version of now: the catalog's `clock`, or DESCRIBE HISTORY."""
    as_of: str | None = None
    """With time travel: a query that reads that `:version` of some table."""
    wildcard_tables: bool = False
    """If True, `events_*` is the union of the tables whose names start so."""
    transactional_ddl: bool = False
    """If True, views are made all or none. If False, a failed run may leave some behind."""
    alters_before_emptying: bool = False
    """If True, `load --replace` alters a table's columns first: DuckDB 1.x would otherwise find
    the keys of the deleted rows again. If False, it empties first, so that no row is rewritten."""
    savepoints: bool = False
    """If True, one failed statement can be rolled back without its transaction."""
    view_marker: Literal["comment", "property", "definition"] = "property"
    """Where a view says that it is ours: in a COMMENT statement, in CREATE VIEW, or in its SQL."""
    verbatim_views: bool = False
    """If True, a view's SQL is kept as written. If False, we read it back for its checksum."""
    views_follow_renames: bool = False
    """If True, renaming a table or a column rewrites its views, so a checksum leaves names out."""
    replaces_views: bool = True
    """If False, there is no CREATE OR REPLACE VIEW, and a view is dropped first."""
    replace_changes_columns: bool = True
    """If False, a view whose columns change is dropped first."""
    replace_adds_columns: bool = True
    """If False, even one that only gains columns at its end is."""
    copies_grants: bool = False
    """If True, a replaced view keeps its grants only with COPY GRANTS."""
    views_need_schemas: bool = False
    """If True, a view must name its table's schema. If False, a bare name will do."""
    binds_views_late: bool = False
    """If True, a view of anything but local tables needs WITH NO SCHEMA BINDING."""
    invoker_views: Literal["option", "clause", "none"] = "none"
    """How a view comes to read with its reader's rights: WITH (…), SQL SECURITY, or in no way."""
    dbt_invoker_setting: str = "view_security"
    """With a clause: the setting of dbt's adapter that writes it."""
    dbt_invoker_hook: str | None = None
    """A post-hook that does so, if the adapter has no such setting."""
    row_digest: str | None = None
    """A value of a row's `:columns` by which to order rows that tie. Without it, they are ordered
    by the columns that the tree counts."""
    filter_demand: str | None = None
    """Where a table can require a filter on its partitions: words of the refusal."""

    binary_text: str = ":text"
    """`:text`, compared byte by byte."""
    collation_probes: Sequence[str] = ()
    """Strings that a folding collation would merge."""
    case_drops_collation: bool = False
    """If True, a CASE compares bytes whatever it holds. If False, it keeps the collation."""
    unshared_types: Sequence[str] = ()
    """Types that lose something in a CASE, and so get a scan for each column."""
    hides_scale: bool = False
    """If True, decimals of different scales have one type name, and may overflow in one CASE."""
    widest_decimal: str | None = None
    """`:value` with room for a sum, where a decimal's product or sum keeps its narrow type."""
    float_partition: str | None = None
    """What stands for the float `:value` in PARTITION BY, where a float may not."""
    groups_exotic_types: bool = False
    """If True, a type outside `types` is used if it passes a trial GROUP BY and is not among the
    `ungroupable_types`. If False, all such columns are set aside."""
    ungroupable_types: Sequence[str] = ()
    dynamic_types: bool = False
    """If True, only values have types, and a scan finds each column's. If False, it is declared."""
    strict_enums: bool = False
    """If True, naming a label that an enum lacks is an error, so enums are compared as text."""
    zero_dates: bool = False
    """If True, dates like 0000-00-00 exist, and their columns are set aside."""
    nan_is_unordered: bool = False
    """If True, NaN meets no comparison and gets its own test. If False, it is above all numbers."""
    nan_sorts_first: bool = False
    """If True, ORDER BY puts NaN below the numbers. If False, above."""
    groups_zeros_apart: bool = False
    """If True, GROUP BY tells -0.0 from 0.0, though `=` does not, so we add zero first."""
    groups_nans_apart: bool = False
    """If True, it also tells NaNs apart by their bits, so we put one NaN in place of all."""
    rounds_floats_twice: bool = False
    """If True, a short float literal may be read as its neighbour, so we write all 17 digits."""
    lacks: Sequence[str] = ()
    """Values that it can't hold, such as NaN. A rule that names one is refused."""
    years: Sequence[int] = ()
    """Its first and last year. A rule past them is refused."""
    years_before_one: str = "iso"
    """`iso` writes -0043-03-15, and `suffix` 0044-03-15 BC."""
    time_digits: int = 6
    """The digits of a second that it keeps. A rule with more is refused."""
    exact_digits: int = 19
    """The digits of the longest bare number that is read exactly."""
    points_long_numbers: bool = False
    """A bare whole number past 64 bits is an error, unless a point makes a decimal of it."""
    exact_fractions: bool = True
    """If False, a bare 0.1 is a double, so a decimal's literal is never bare."""
    nul_in_text: Literal["function", "escape", "none"] = "function"
    """How a NUL is written in a string: with CHR, inside the literal, or not at all."""
    seconds: str
    """A date or timestamp `:value` as seconds."""
    time_seconds: str | None = None
    """The same for a time of day, if that differs."""

    # The keys of these tables are listed in dialects/README.md.
    types: Mapping[str, str]
    column_types: Mapping[str, str] = field(default_factory=dict)
    literals: Mapping[str, str] = field(default_factory=dict)
    texts: Mapping[str, str] = field(default_factory=dict)
    bins: Mapping[str, str] = field(default_factory=dict)
    json: Mapping[str, str] = field(default_factory=dict)
    json_documents: Mapping[str, str] = field(default_factory=dict)
    records: Mapping[str, str] = field(default_factory=dict)
    catalog: Mapping[str, str] = field(default_factory=dict)
    policies: Mapping[str, str] = field(default_factory=dict)
    dbt: Mapping[str, Any] = field(default_factory=dict)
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
    tables = {key: {k: v for k, v in t.items() if v is not False} for key, t in tables.items()}
    return base | {"aliases": (), "url_schemes": ()} | own | tables


def get_dialect(name: str) -> Dialect:
    for dialect in dialects().values():
        if name.lower() in (dialect.name, *dialect.aliases):
            return dialect
    raise unknown("dialect", name, dialects())
