"""Files of earlier formats, rewritten as today's."""

from msgspec import convert

from sqldecomp.model.outputs.typed import Form
from sqldecomp.model.tree_file import Json

_FIGURES = ("segments", "branches")


def upgraded(data: Json) -> Json:
    for step in (_from_format_1, _from_format_2)[data["format"] - 1 :]:
        data = step(data)
    return data


def _from_format_1(data: Json) -> Json:
    """Format 1 has numbers for ids, and each node's single condition among its figures."""

    def as_rule(entry: Json) -> Json:
        parent, condition = entry.get("parent"), entry.get("condition")
        ids = {"id": str(entry.get("id")), "parent": None if parent is None else str(parent)}
        return entry | ids | {"test": [condition] if condition else []}

    parts = {key: _entries(data, key) for key in _FIGURES}
    ordered = sorted(parts["segments"] + parts["branches"], key=lambda e: convert(e.get("id"), int))
    return data | {key: [*map(as_rule, part)] for key, part in (parts | {"rules": ordered}).items()}


def _from_format_2(data: Json) -> Json:
    """Format 2 has one typed column for each key, which a segment has if it ever filled it."""
    keys = [column for column in _entries(data, "columns") if column.get("path")]
    segments, typed = [], {}
    for entry in _entries(data, "segments"):
        expected, counted = (convert(entry.get(key, {}), Json) for key in ("expected", "columns"))
        own = [key for key in keys if key.get("name") in expected]
        typed[entry.get("id")] = [_typed(key) for key in own if key.get("output")]
        filled = expected.keys() | counted.keys()
        # It counted no unread values, but knew the keys with several types or a double.
        mixed = dict.fromkeys(
            key.get("group")
            for key in keys
            for forms in [convert(key.get("forms") or [], list[str])]
            if key.get("name") in filled and (len(forms) > 1 or "number" in forms)
        )
        documents = dict.fromkeys(key.get("base") for key in own)
        unread = [{"key": key, "cause": "type", "values": None} for key in documents | mixed]
        segments.append(entry if entry.get("rest") else entry | {"unread": unread})
    rules = [rule | {"typed": typed.get(rule.get("id"), [])} for rule in _entries(data, "rules")]
    rules = [rule | _told_by(rule, rules, data) for rule in rules]
    opened = list(dict.fromkeys(key.get("base") for key in keys))
    source = convert(data.get("source"), Json) | {"documents": opened}
    return data | {"source": source, "rules": rules, "segments": segments}


def _typed(key: Json) -> Json:
    """Spell out the way to a key, whose typed column read one JSON type."""
    output, path = convert(key["output"], Json), convert(key["path"], list[str])
    steps = path[:-1] if key.get("reading") == "size" else path
    route: list[object] = [*steps]
    if (at := convert(key.get("pair_at"), int | None)) is not None:
        pair, inside = dict(zip(("field", "key"), steps[at:], strict=False)), steps[at + 2 :]
        route = [*steps[:at], pair, *inside]
        # Only the field that most often held a pair's value went by the pair's key alone.
        spelled_out = str(key.get("group")).endswith(".".join(steps[at + 1 :]))
        steps = [*steps[:at], *steps[at + 1 : None if spelled_out else at + 2]]
    items = [item | _of_one_type(item) for item in convert(output.get("items", []), list[Json])]
    ways = {"path": [key.get("base"), *steps], "routes": [[key.get("base"), *route]]}
    # The column of a key's presence counts its nulls too.
    counted = {"from": key["name"], "partly": key.get("reading") == "presence"}
    # Its form may have been edited, so the type of its values comes from the key.
    kind = {"text": "string", "decimal": "number", "boolean": "boolean"}.get(str(key.get("type")))
    only = {"json_types": [kind]} if kind and key.get("reading") == "value" else {}
    return output | _of_one_type(output) | only | ways | counted | {"items": items}


def _of_one_type(column: Json) -> Json:
    form = convert(column.get("form"), Form)
    return {
        "form": Form.ROUNDED if form is Form.NUMBER else form,
        "json_types": [] if form.is_json else [form.json_type],
    }


def _told_by(rule: Json, rules: list[Json], data: Json) -> Json:
    """Format 2 has only the root's basis. A branch's is a column if each child lists its values."""
    if rule.get("parent") is None:
        return {key: data.get(key) for key in ("basis", "kind_column")}
    children = [child for child in rules if child.get("parent") == rule.get("id")]
    tests = [convert(child.get("test", []), list[Json]) for child in children]
    if not any(other.get("rest") for other in rules) or any(len(test) != 1 for test in tests):
        return {}
    conditions = [test[0] for test in tests]
    # `edit --split` put the rows that its rules left in one more segment.
    listing = conditions[:-1] if conditions and "without" in conditions[-1] else conditions
    column = conditions[0].get("column") if conditions else None
    plain = all(c.get("column") == column for c in conditions) and all(
        c.get("only") and not c.get("null") for c in listing
    )
    # The sides of a split by values list values too, but are not named after their branch.
    edited = all(str(child.get("id")).startswith(f"{rule.get('id')}_") for child in children)
    if listing and plain and (edited or data.get("basis") in ("column", "shapes")):
        return {"basis": "column", "kind_column": column}
    return {}


def _entries(data: Json, key: str) -> list[Json]:
    return convert(data.get(key), list[Json])
