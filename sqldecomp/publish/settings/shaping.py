"""Giving layouts the names, types and columns that the settings ask for."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqldecomp.errors import InputError
from sqldecomp.model.outputs.keywords import KEYWORDS
from sqldecomp.model.outputs.layout import Child, Field, Layout
from sqldecomp.model.outputs.typed import Form, Output, all_outputs
from sqldecomp.publish.settings.file import Entry, Settings
from sqldecomp.publish.settings.matching import Matcher, stripped
from sqldecomp.publish.settings.retyping import STORED, retyped
from sqldecomp.sqlgen.dialect import Dialect

_NAME = re.compile(r"[a-z_][a-z0-9_]{0,62}")
_SHAPE = ("name", "type", "drop")


@dataclass
class Said:
    """What the settings say of one model, and of its columns under their final names."""

    model: Entry = field(default_factory=dict)
    columns: dict[str, Entry] = field(default_factory=dict)


@dataclass(frozen=True)
class _Model:
    names: Sequence[str]
    patterns: Sequence[str]
    said: Said
    max_depth: int | None


class Shaper:
    def __init__(
        self,
        settings: Settings,
        layouts: Collection[Layout],
        key: Mapping[str, Sequence[str]],
        pinned: Collection[str],
        dialect: Dialect,
    ) -> None:
        """Prepare for these layouts. The `key` can only be renamed, and the `pinned` stay whole.

        Each column of the `key` comes with its path, which is empty for one of the table's.
        """
        self._settings, self._dialect = settings, dialect
        self._key_paths = {name: _paths(path, 1) for name, path in key.items() if path}
        self._allowed = {name: set() if name in pinned else {"name"} for name in (*key, *pinned)}
        self.matcher = Matcher(settings)
        # A key has one name in all models.
        known = {name for layout in layouts for name in _column_names(layout)}
        self._short = stripped(known, settings.column_words, bare=True)
        self.said: dict[tuple[str, str], Said] = {}
        """By a model's name and the name of its child, or else ''."""

    def shaped(
        self, names: Sequence[str], layout: Layout, *, fixed: bool, own: Sequence[str] = ()
    ) -> Layout:
        """Shape a model, whose full name is the first. Other models read a `fixed` one whole.

        It has its `own` columns beside those of the layout.
        """
        model = self._model(names, "")
        if model.said.model.get("drop") and not {*model.patterns}.isdisjoint(names):
            raise InputError(f"only a child can be dropped; for {names[1]}, use edit --drop")
        outputs = dict(zip(layout.outputs, self._outputs(model, layout.outputs, 1), strict=True))
        parents = [self._field(model, f, outputs) for f in layout.parent_key]
        fields = [self._field(model, f, outputs) for f in layout.fields]
        kept = [field for field, is_kept in fields if is_kept]
        if fixed:
            kept, model.said.columns = [*layout.fields], {}
            own = [*(field.name for field in kept), *own]
        self._annotate(model, own, is_shaped=fixed and bool(layout.holders))
        # The table's own names may differ by their case alone.
        shown = [field.name for field in kept]
        if shown != [field.name for field in layout.fields]:
            _check_names(model, [*shown, *(() if fixed else own)])
        shaped = replace(
            layout,
            fields=kept,
            # Without its key, a child could not be joined.
            parent_key=[f for f, is_kept in parents if is_kept or f.expected.key],
            altered={f.base for f in layout.fields if not f.output and f not in kept},
        )
        holders = [
            self._with_items(names, holder.name, holder, Child(shaped, (outputs[holder],)))
            for holder in layout.holders
        ]
        return replace(shaped, outputs=[*outputs.values()], holders=[h for h in holders if h.items])

    def _model(self, names: Sequence[str], child: str, first_name: str = "") -> _Model:
        endings = dict.fromkeys([f"__{first_name}", f"__{child}"] if child else [""])
        known = [name + ending for name in (*names[1:], names[0]) for ending in endings]
        patterns = self.matcher.patterns(known)
        said = self.said[names[0], child] = Said(self.matcher.model(patterns))
        return _Model(known, patterns, said, said.model.get("max_depth", self._settings.max_depth))

    def _with_items(self, names: Sequence[str], first: str, had: Output, child: Child) -> Output:
        """Shape the child of an array or a map, which was called `first`, and those below it."""
        model = self._model(names, child.name, first)
        items = self._outputs(model, had.items, 0)
        holder = replace(child.output, items=tuple(items))
        child = replace(child, chain=(*child.chain[:-1], holder))
        own = [*child.parent_fields, *child.places]
        self._annotate(model, own)
        _check_names(model, [*own, *(item.name for item in holder.shown_items)])
        for place, item in enumerate(had.items):
            if item.items:
                below = replace(child, chain=(*child.chain, items[place]))
                items[place] = self._with_items(names, f"{first}__{item.name}", item, below)
        steps = sum(len(above.key) for above in child.chain) - 1
        too_deep = model.max_depth is not None and steps > model.max_depth
        dropped = model.said.model.get("drop", too_deep)
        return replace(holder, items=() if dropped else tuple(items))

    def _find(self, model: _Model, name: str, *others: str) -> tuple[str, Entry, bool]:
        """Give a column's final name, what is said of it, and whether that names it."""
        short = self._short.get(name, name)
        names = [*dict.fromkeys([name, short, *filter(None, others)])]
        entry, is_named = self.matcher.column(model.patterns, names)
        final = entry.get("name", short)
        if "name" in entry and (not _NAME.fullmatch(final) or final in KEYWORDS):
            raise InputError(
                f"{name} can't be named {final!r}; use lower-case letters, digits and "
                "underscores, and no keyword of SQL"
            )
        return final, entry, is_named

    def _outputs(self, model: _Model, outputs: Sequence[Output], start: int) -> list[Output]:
        """Shape typed columns, whose keys begin at `start`. A path names its first column."""
        firsts = {output.key: output for output in reversed(outputs)}
        return [self._output(model, o, start, firsts[o.key] is o) for o in outputs]

    def _output(self, model: _Model, output: Output, start: int, is_first: bool) -> Output:
        paths = _paths(output.key, start) if is_first else []
        name, entry, is_named = self._find(model, output.name, *paths)
        too_deep = model.max_depth is not None and len(output.key[start:]) > model.max_depth
        form, spellings = output.form, output.spellings
        if "type" in entry and (is_named or not form.is_json):
            form, spellings = retyped(output.name, (form, spellings), entry["type"])
        hidden = entry.get("drop", too_deep and not is_named)
        if not hidden:
            model.said.columns[name] = entry
        # As text too, a long decimal must keep the digits that a parser would round.
        exact = output.exact or (output.form, form) == (Form.LONG_DECIMAL, Form.TEXT)
        return replace(
            output, name=name, form=form, spellings=spellings, exact=exact, hidden=hidden
        )

    def _field(
        self, model: _Model, field: Field, outputs: Mapping[Output, Output]
    ) -> tuple[Field, bool]:
        """Shape a field, and tell whether the model keeps it."""
        unlisted = replace(field.expected, usual=(), complete=False, constant=False)
        if field.output:
            output = outputs[field.output]
            expected = field.expected if output.form is field.output.form else unlisted
            shaped = replace(field, name=output.name, output=output, expected=expected)
            return shaped, not output.hidden
        name, entry, is_named = self._find(model, field.name, *self._key_paths.get(field.name, ()))
        barred = {*_SHAPE} - self._allowed.get(field.base, {*_SHAPE})
        if is_named and (asked := sorted(filter(entry.get, barred))):
            raise InputError(
                f"{field.base} tells repeated, new or counted rows, so it must stay as it is; "
                f"remove its {asked[0]}"
            )
        entry = {key: value for key, value in entry.items() if key not in barred}
        if name != field.name and "name" not in barred:
            field = replace(field, name=self._dialect.stored(name))
        form = STORED.get(field.column.type) if field.column else None
        if "type" in entry and (is_named or form):
            had = (form, ()) if form else None
            if (reading := retyped(field.base, had, entry["type"])) != had:
                field = replace(field, read_as=reading, expected=unlisted)
        if not entry.get("drop"):
            model.said.columns[field.name] = entry
        return field, not entry.get("drop")

    def _annotate(self, model: _Model, columns: Sequence[str], *, is_shaped: bool = False) -> None:
        """Find what is said of columns that can't be changed here."""
        for name in columns:
            known = [name, *self._key_paths.get(name, ())]
            entry, is_named = self.matcher.column(model.patterns, known)
            own = (self._settings.models[p]["columns"] for p in model.patterns if p in model.names)
            changes = (key for said in own for key in said.get(name, ()) if key in _SHAPE)
            if is_named and not is_shaped and any(changes):
                raise InputError(
                    f"{name} of {model.names[0]} can only be described and tested; "
                    "change it in the segments"
                )
            model.said.columns[name] = entry


def _paths(key: Sequence[str], start: int) -> list[str]:
    """Spell a key's path whole, and from `start` on."""
    return [".".join(key[n:]) for n in (0, start)]


def _column_names(layout: Layout) -> list[str]:
    outputs = (output for _, output in all_outputs(layout.outputs))
    places = (place for child in layout.children for place in child.places)
    return [*(field.name for field in layout.fields), *(o.name for o in outputs), *places]


def _check_names(model: _Model, columns: Sequence[str]) -> None:
    if not columns:
        raise InputError(f"{model.names[0]} would have no columns; drop fewer")
    for name, count in Counter(map(str.casefold, columns)).items():
        if count > 1:
            raise InputError(f"{model.names[0]} would have two columns {name!r}; rename one")
