"""Deciding, once for every method and output, whether a column's values are personal."""

import re
from collections.abc import Mapping

from sqldecomp.model import paths
from sqldecomp.model.columns import Column, Part
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.names import name_words
from sqldecomp.model.personal.column_names import (
    says_command,
    says_coordinate,
    says_personal,
    says_secret,
    says_thing,
)
from sqldecomp.model.personal.forms import is_card_number, is_personal
from sqldecomp.model.personal.people import share_of_names
from sqldecomp.model.values import NUMBERS, TIMES, Type, Value

_FLAGS = """
yes no y n true false t f 0 1 none null unknown other on off enabled disabled n/a na
"""
_ROLES = """
user bot system admin assistant agent customer guest anonymous human tool owner member viewer
editor staff manager email phone telephone cellular mobile sms mail post web chat
morning afternoon evening night
"""
"""A column of nothing but these is a flag, a role or a channel, whatever its name."""
_AMOUNTS = """
amount total price cost revenue sales balance cap gdp population volume size bytes duration
"""
_MANY_VALUES = 10
_FIELD = re.compile(r"""["']([\w@. -]{1,64})["']: ?["'\d]""")
_EPOCH = re.compile(r"(?:1\d|2[01])\d{8}(?:\d{3}){0,3}")


def holds_personal_values(column: Column, seen: Mapping[Value, int], distinct: int) -> bool:
    """Judge the column by its name and by the values that were fetched, each with its rows."""
    if column.type is Type.BOOLEAN or column.part is Part.COUNT:
        return False
    name, texts = paths.plain_name(column), [value.text for value in seen]
    if column.type in TIMES:
        return bool({"birth", "birthdate", "birthday", "dob", "born"} & {*name_words(name)})
    harmless = {*_FLAGS.split(), *(() if says_secret(name) else _ROLES.split())}
    if len(seen) == distinct and {text.strip().lower() for text in texts} <= harmless:
        return False
    if says_coordinate(name, fractions=any(re.search(r"\d\.\d", text) for text in texts)):
        return True
    if column.type in NUMBERS:
        return _are_personal_numbers(name, seen)
    # CREATE TABLE names a command, and has no arguments.
    commands = says_command(name) and any(" " in text and not text.isupper() for text in texts)
    if commands or says_personal(name):
        return True
    if "version" in name_words(name):
        # 1.2.3.4 is no IP address here.
        seen = {v: rows for v, rows in seen.items() if not re.fullmatch(r"[\d.]+", v.text)}
    fields = {field for text in texts for field in _FIELD.findall(text)}
    return (
        _have_personal_form(name, seen)
        or any(map(says_personal, fields))
        or (not says_thing(name) and _are_names(name, texts, distinct))
    )


def _have_personal_form(name: str, seen: Mapping[Value, int]) -> bool:
    """Look for many values of such a form, or for one frequent one.

    One odd label does not cost a column of types or codes the others. `may_quote` holds it back.
    """
    found = [rows for value, rows in seen.items() if is_personal(value)]
    if not found or 5 * len(found) >= len(seen):
        return bool(found)
    labels = says_thing(name) or name_words(name)[-1:] == ["code"]
    return max(found) >= QUOTE_MIN_ROWS and not labels


def _are_names(name: str, texts: list[str], distinct: int) -> bool:
    if name_words(name)[-1:] in (["name"], ["names"]):
        return share_of_names(texts) >= 0.15
    return share_of_names(texts) >= (0.25 if distinct >= _MANY_VALUES else 0.6)


def _are_personal_numbers(name: str, seen: Mapping[Value, int]) -> bool:
    texts = [value.text for value in seen]
    # A fraction is a measure, but for a place inside an address or the mean of phone numbers.
    whole = all(re.fullmatch(r"-?\d+|.*e\+\d+", text) for text in texts)
    if says_personal(name, numeric=True) and (
        whole or "." in name or len(texts[0].partition(".")[0]) > 6
    ):
        return True
    if {*name_words(name)[-1:]} & {*_AMOUNTS.split()}:
        return False
    long = [text for text in texts if re.fullmatch(r"\d{10,19}", text)]
    long = [text for text in long if not _EPOCH.fullmatch(text) and not text.endswith("0000")]
    # Amounts differ in length, and one in ten passes for a card by chance.
    if 10 * len(long) > 9 * len(texts) and len({*map(len, long)}) <= 2:
        return True
    frequent = [value.text for value, rows in seen.items() if rows >= QUOTE_MIN_ROWS]
    return any(map(is_card_number, frequent)) or 2 * sum(map(is_card_number, texts)) > len(texts)
