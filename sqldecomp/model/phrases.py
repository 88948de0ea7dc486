"""A condition in words: as part of a name, as a label where SQL would not fit, or in a sentence."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal

from sqldecomp.model import paths
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.conditions import Condition
from sqldecomp.model.names import first_words, slug, snake_case
from sqldecomp.model.rules import AnyOf, Clause, Written
from sqldecomp.model.values import NUMBERS, ORDERED, TIMES, Type, Value
from sqldecomp.prose import listing

VALUES_IN_A_SENTENCE = 5
_YEARS = (1000, 2200)
_MAX_PART = 28
_MAX_PATH = 24
_VAGUE_WORDS = frozenset({"all", "false", "none", "null", "other", "true", "unknown", "yes"})
_VALUES_IN_A_LABEL = 4
_SIGNS = {"#": "sharp", "+": "plus", "-": "minus", "/": "slash"}


def clause_label(clause: Clause) -> str:
    if isinstance(clause, Condition):
        return as_label(clause)
    if isinstance(clause, Written):
        return " ".join(clause.sql.split())
    options = (" and ".join(map(clause_label, rule)) for rule in clause.rules)
    either = f"({' or '.join(options)})"
    return either if isinstance(clause, AnyOf) else f"not {either}"


def as_label(condition: Condition) -> str:
    name = condition.column.name
    if condition.column.is_flag:
        return f"{'lacks' if condition.null else 'has'} {condition.column.group}"
    if condition.admits_no_value:
        return f"{name} is NULL"
    or_null = " or NULL" * condition.null
    if condition.only:
        return f"{name} {_among(condition.only, '=', 'in')}{or_null}"
    if condition.without:
        return f"{name} {_among(condition.without, '≠', 'not in')}{or_null}"
    return f"{name} {span_label(condition.above, condition.at_most) or 'is not NULL'}{or_null}"


def value_label(value: Value) -> str:
    """Text is in quotes, so that it can't be taken for NULL or for nothing."""
    if value.type in TIMES:
        return value.text.removesuffix("+00:00").removesuffix("T00:00:00")
    return f"'{value.text}'" if value.type is Type.TEXT else value.text


def _among(values: tuple[Value, ...], one: str, many: str) -> str:
    return f"{many if values[1:] else one} {listing(map(value_label, values), _VALUES_IN_A_LABEL)}"


def span_label(above: Value | None, at_most: Value | None) -> str:
    bounds = ((">", above), ("≤", at_most))
    return ", ".join(f"{sign} {value_label(bound)}" for sign, bound in bounds if bound)


def is_label(condition: Condition) -> bool:
    """Whether the condition names words that speak for themselves, such as 'refund'."""
    return bool(condition.only) and all(
        value.type is Type.TEXT
        and len(word := value_name(value)) > 3
        and word[0].isalpha()
        and word not in _VAGUE_WORDS
        and slug(value.text)
        for value in condition.only or ()
    )


def as_name(condition: Condition) -> str:
    """Name the values that meet a condition. Where NULL does too, the caller must say so."""
    column = column_name(condition.column)
    if condition.column.is_flag:
        return f"no_{column}" if condition.null else f"has_{column}"
    if condition.admits_no_value:
        return f"no_{column}"
    if condition.only:
        words = [_part(value_name(value)) for value in condition.only]
        listed = "_or_".join(words) if len(words) <= 3 else f"{words[0]}_and_{len(words) - 1}_more"
        return listed if is_label(condition) else f"{column}_{listed}"
    if condition.above and condition.at_most:
        return f"{column}_{value_name(condition.above)}_to_{value_name(condition.at_most)}"
    if condition.above:
        return f"{column}_over_{value_name(condition.above)}"
    if condition.at_most:
        return f"{column}_to_{value_name(condition.at_most)}"
    if len(condition.without) == 1:
        return f"{column}_not_{_part(value_name(condition.without[0]))}"
    return f"{column}_other" if condition.without else f"has_{column}"


def column_name(column: Column) -> str:
    """The end of a path says most about it, so its last steps are taken, as many as fit."""
    steps = [words for step in paths.last_steps(column) if (words := snake_case(step))]
    ends = ("_".join(steps[start:]) for start in range(len(steps) - 1))
    end = next((end for end in ends if len(end) <= _MAX_PATH), None)
    end = end or _part(steps[-1] if steps else snake_case(column.base)) or "column"
    return end if column.is_flag else end + column.part.replace("#", "_")


def value_name(value: Value) -> str:
    text = value.text
    if value.type in NUMBERS and text.startswith("-"):
        text = f"minus {text}"
    if value.type in TIMES:
        text = text.removesuffix("+00:00").removesuffix("T00:00:00")
    words = snake_case(_with_signs(text)) if value.type is Type.TEXT else slug(text)
    return words or ("blank" if value.type is Type.TEXT and not text.strip() else "value")


def _with_signs(text: str) -> str:
    """Spell out the signs that tell a value apart: C# from C, A- from A, and + from *."""
    if not slug(text):
        return " ".join(_SIGNS.get(c) or unicodedata.name(c, "") for c in text.strip()[:2])
    return re.sub(
        r"(?<=[A-Za-z])[#+-]+$", lambda end: " " + " ".join(map(_SIGNS.__getitem__, end[0])), text
    )


def _part(text: str) -> str:
    return first_words(text, _MAX_PART)


def values_words(condition: Condition) -> str:
    """Name the values that meet a condition, unless all do."""
    column = condition.column
    listed = _listed(column, condition.mentioned)
    if condition.only:
        # Only quotes set a value apart from the name: "have survived 0" reads as its opposite.
        return "set to " * (not listed.startswith("“")) + listed
    span = span_words(column, condition.above, condition.at_most)
    return " but ".join(filter(None, [span, listed and f"other than {listed}"]))


def _listed(column: Column, values: Sequence[Value]) -> str:
    """List values in their order. Of many, keep the two ends, or else the first few."""
    many = len(values) > VALUES_IN_A_SENTENCE + 1
    ordered = column.type in ORDERED and not any(value.is_nan for value in values)
    if ordered:
        values = sorted(values, key=Value.magnitude)
    elif not many:
        values = sorted(values, key=lambda value: value.text)
    words = [value_words(column, value) for value in values]
    if ordered and many:
        return f"one of {len(words):,} values from {words[0]} to {words[-1]}"
    return series(words, "or", VALUES_IN_A_SENTENCE)


def span_words(column: Column, above: Value | None, at_most: Value | None) -> str:
    if above and at_most and above.type is at_most.type is Type.INTEGER:
        first = Value(Type.INTEGER, str(int(above.text) + 1))
        ends = dict.fromkeys(value_words(column, end) for end in (first, at_most))
        return "from " * (len(ends) > 1) + " to ".join(ends)
    bounds = (("after" if column.type in TIMES else "over", above), ("up to", at_most))
    return " and ".join(f"{word} {value_words(column, end)}" for word, end in bounds if end)


def value_words(column: Column, value: Value) -> str:
    if value.type is Type.TEXT:
        return f"“{value.text}”"
    if _holds_amounts(column) and re.fullmatch(r"-?\d{4,}(\.\d+)?", value.text):
        return f"{Decimal(value.text):,f}"
    return value_label(value)


def _holds_amounts(column: Column) -> bool:
    """Tell amounts from codes and years, which take no separators."""
    if column.type not in NUMBERS or column.role is not Role.NUMBER:
        return False
    ends = (float(edge.text) for edge in column.edges[:1] + column.edges[-1:])
    return not all(_YEARS[0] <= end <= _YEARS[1] for end in ends)


def series(items: Iterable[str], word: str, most: int | None = None) -> str:
    parts: Sequence[str] = list(items)
    if most and len(parts) > most + 1:
        parts = [*parts[:most], f"{len(parts) - most:,} more"]
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if parts[1:] else "".join(parts)
