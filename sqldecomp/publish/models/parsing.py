"""Parsing each of a model's documents once, however many columns lie in it."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from sqldecomp.model import names
from sqldecomp.model.outputs.keywords import KEYWORDS
from sqldecomp.model.outputs.typed import Pair, Route, Turn
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.relation import computed_once
from sqldecomp.sqlgen.render import fill

Path = tuple[str, ...]
PARSED = "parsed"
"""The column that holds a model's first document."""
PLACE = "place"
"""The key, in the `meta` of what `read_at` could have built, of the arguments for that."""
PAIR = "pair"
"""The key, in the `meta` of a pair, of its list, its field and its key."""
SHAPE = "shape"
"""The key, in the `meta` of the string that lists a struct's fields, of those fields."""
_BARE = re.compile(r"[a-z_][a-z0-9_]*")
_LONGEST_HEADING = 40
_HEADINGS = {Turn.DECODE: "decoded", Turn.EXACT: "exact"}


@dataclass
class _Anchor:
    """A document, a pair or a decoded string, which is worked out once and then read by keys."""

    wanted: dict[Path, bool] = field(default_factory=dict)
    """The paths that are read below it, and whether more than an element's text is needed."""
    whole: Expr | None = None
    struct: Expr | None = None
    fields: dict[Path, bool] = field(default_factory=dict)
    """The paths that the struct has, and whether each is JSON and not text."""


class Parsed:
    """The elements that a model reads. A route's first step names one of its `documents`."""

    def __init__(
        self,
        documents: Mapping[str, Expr],
        wanted: Iterable[tuple[Route, bool]],
        taken: Collection[str],
        dialect: Dialect,
    ) -> None:
        """Plan for these routes, each with whether more than its element's text is needed."""
        self._dialect, self._taken = dialect, [*taken]
        self._anchors: dict[Route, _Anchor] = {}
        self._stages: list[list[Expr]] = []
        for route, as_node in wanted:
            self._want(route, as_node)
        for route in sorted(self._anchors, key=len):
            self._work_out(route, documents)

    def over(self, rows: exp.Select, outputs: Sequence[Expr], name: str) -> exp.Select:
        """Select the outputs from these rows, whose documents are parsed on the way."""
        dialect = self._dialect
        stages = {
            f"{name}_parsed" if number == 1 else f"{name}_parsed_{number}": stage
            for number, stage in enumerate(filter(None, self._stages), start=1)
        }
        source: Expr = build.subquery(rows, name)
        if dialect.lateral_fences:  # A reader's own WHERE then still reaches the table.
            query = build.select(outputs, source)
            for alias, stage in stages.items():
                once = computed_once(build.select(stage), alias, dialect)
                lateral = exp.Lateral(this=once, alias=once.args.pop("alias"))
                query.join(lateral, join_type="cross", copy=False)
            return query
        for alias, stage in stages.items():
            parsed = build.select([exp.Star(), *stage], source)
            source = computed_once(parsed, alias, dialect)
        return build.select(outputs, source)

    def node(self, route: Route) -> Expr:
        root, steps, _ = self._find(route)
        return self._marked(json_paths.node_at(root, steps, self._dialect), route, as_node=True)

    def text(self, route: Route, *, exact: bool = False) -> Expr:
        root, steps, is_text = self._find(route)
        text = root if is_text else json_paths.text_at(root, steps, self._dialect, exact=exact)
        if exact and "exact_text" in self._dialect.json:
            return text  # Not what `read_at` builds.
        return self._marked(text, route, as_node=False)

    def _marked(self, value: Expr, route: Route, *, as_node: bool) -> Expr:
        start, path = _cut(route)
        anchor = self._anchors[start]
        if "as_struct" not in self._dialect.json:
            value.meta[PLACE] = anchor.whole, path, as_node
        elif anchor.fields.get(path) is as_node:
            value.meta[PLACE] = anchor.struct, path, as_node
        return value

    def _want(self, route: Route, as_node: bool) -> None:
        start, path = _cut(route)
        # With its numbers in quotes, a document is parsed anew from where it lies.
        if start not in self._anchors and (above := start[: -2 if start[-1] is Turn.EXACT else -1]):
            self._want(above, True)
        wanted = self._anchors.setdefault(start, _Anchor()).wanted
        wanted[path] = wanted.get(path, False) or as_node

    def _work_out(self, route: Route, documents: Mapping[str, Expr]) -> None:
        anchor, dialect, last = self._anchors[route], self._dialect, route[-1]
        value = self._element(route, documents)
        if isinstance(last, str):
            heading = _heading(PARSED, last, len(documents) > 1)
        else:
            heading = _heading("pair", last.key) if isinstance(last, Pair) else _HEADINGS[last]
        is_opened = isinstance(value, exp.Column) and anchor.wanted.keys() - {()}
        if "unpacked" in dialect.json and is_opened:
            value = fill(dialect.json["unpacked"], dialect, value=value)
        if "binary" in dialect.json and anchor.wanted.keys() - {()}:
            value = fill(dialect.json["binary"], dialect, value=value)
        stage = sum(isinstance(step, Pair) or step is Turn.DECODE for step in route)
        self._stages += [[] for _ in range(stage + 1 - len(self._stages))]
        if "as_struct" in dialect.json and len(anchor.wanted) > 1:
            anchor.fields = _fields(anchor.wanted)
        if anchor.fields:
            shape = build.string(json.dumps(fields := _shape(anchor.fields), ensure_ascii=False))
            shape.meta[SHAPE] = fields
            struct = fill(dialect.json["as_struct"], dialect, value=value, shape=shape)
            anchor.struct = self._named(struct, heading, stage)
        if any(_start_in(anchor.fields, path) is None for path in anchor.wanted):
            is_stored = isinstance(value, exp.Column)
            anchor.whole = value if is_stored else self._named(value, heading, stage)

    def _element(self, route: Route, documents: Mapping[str, Expr]) -> Expr:
        above, last, dialect = route[:-1], route[-1], self._dialect
        if isinstance(last, str):
            return documents[last].copy()
        if isinstance(last, Pair):
            pair = json_paths.pair_in(pairs := self.node(above), *last, dialect)
            pair.meta[PAIR] = pairs, *last
            return pair
        if last is Turn.DECODE:
            return json_paths.decoded(self.node(above), dialect)
        return json_paths.with_quoted_numbers(self._element(above, documents), dialect)

    def _named(self, value: Expr, heading: str, stage: int) -> Expr:
        self._taken.append(name := names.unused(heading, self._taken))
        self._stages[stage].append(build.alias(value, name))
        return build.ref(name)

    def _find(self, route: Route) -> tuple[Expr, Path, bool]:
        """Give what holds an element and the keys from there, or else its text and True."""
        start, path = _cut(route)
        anchor = self._anchors[start]
        if anchor.struct and (own := _start_in(anchor.fields, path)):
            steps = (build.own(k) if _is_bare(k) else build.name(k) for k in own)
            value = exp.Dot.build([anchor.struct.copy(), *steps])
            return value, path[len(own) :], not anchor.fields[own]
        assert anchor.whole
        return anchor.whole.copy(), path, False


def read_at(holder: Expr, keys: Sequence[str], as_node: bool, dialect: Dialect) -> Expr:
    """Build an element of a parsed document, or its text."""
    if "as_struct" in dialect.json:
        # In brackets, a field can be any word, and a linter won't take the struct for a table.
        for key in keys:
            holder = exp.Bracket(this=holder, expressions=[build.string(key)])
        return holder
    return (json_paths.node_at if as_node else json_paths.text_at)(holder, keys, dialect)


def _heading(what: str, name: str, is_needed: bool = True) -> str:
    """Name a working column after the column or the key that it holds."""
    words = re.findall(r"[a-z0-9]+", names.snake_case(name)) if is_needed else []
    return "_".join([what, *words])[:_LONGEST_HEADING]


def _is_bare(key: str) -> bool:
    return bool(_BARE.fullmatch(key)) and key not in KEYWORDS


def _cut(route: Route) -> tuple[Route, Path]:
    """Part a route into that of its last anchor, and the keys that follow."""
    turns = [place for place, step in enumerate(route) if not isinstance(step, str)]
    end = max(turns, default=0) + 1
    return route[:end], tuple(map(str, route[end:]))


def _start_in(fields: Collection[Path], path: Path) -> Path | None:
    return next((path[:n] for n in range(1, len(path) + 1) if path[:n] in fields), None)


def _fields(wanted: Mapping[Path, bool], start: Path = ()) -> dict[Path, bool]:
    """Choose a struct's fields. An element stays JSON if it is read both whole and by its keys."""
    inside: dict[str, dict[Path, bool]] = {}
    for path, as_node in wanted.items():
        if path:
            inside.setdefault(path[0], {})[path[1:]] = as_node
    # A struct can't tell names apart by their case.
    folded = [key.casefold() for key in inside]
    usable = {k for k in inside if k and k.isprintable() and folded.count(k.casefold()) == 1}
    if start and (() in wanted or usable != inside.keys()):
        return {start: bool(inside) or wanted[()]}
    below = (_fields(paths, (*start, key)) for key, paths in inside.items() if key in usable)
    return {path: is_json for fields in below for path, is_json in fields.items()}


def _shape(fields: Mapping[Path, bool]) -> dict[str, object]:
    shape: dict[str, object] = {}
    for (*above, key), is_json in fields.items():
        holder = shape
        for step in above:
            inner = holder.setdefault(step, {})
            assert isinstance(inner, dict)
            holder = inner
        holder[key] = "json" if is_json else "text"
    return shape
