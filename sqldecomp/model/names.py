"""Turning any text into names that are short, readable and unique."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence

_MAX_JOINED_NAME = 34
_ASCII_WORD = re.compile(r"[a-z0-9]+")
ROOT_NAME = "all"
REST_NAME = "other"
LABELS_NAME = "segments"
MARKER = "Made by sqldecomp"
"""How the mark on each of our views and files starts."""
_CODE_WORDS = """
id ids uid uuid guid key ref reference code zip zipcode postcode postal phone sku isbn ean upc pin
no version ver v release build revision
"""


def slug(text: str) -> str:
    """Lower-case words joined by underscores. Latin letters lose their accents."""
    if text.isascii():
        return "_".join(_ASCII_WORD.findall(text.lower()))
    bases = ((c, unicodedata.normalize("NFKD", c)[0]) for c in text.casefold())
    letters = (base if base.isascii() else c for c, base in bases if not unicodedata.combining(c))
    return "_".join(re.findall(r"[^\W_]+", "".join(letters).lower()))


def snake_case(text: str) -> str:
    """`FSDJump`, `fsd-jump` or `FSD jump` as `fsd_jump`."""
    return slug(re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text))


def first_words(name: str, most: int) -> str:
    """As many of a snake_case name's words as fit, and at least one."""
    return name if len(name) <= most else name[: most + 1].rpartition("_")[0] or name.split("_")[0]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def shortened(name: str, max_bytes: int) -> str:
    """The name, or its start and a digest of the whole, so that long names stay apart."""
    encoded = name.encode()
    if len(encoded) <= max_bytes:
        return name
    start = encoded[: max_bytes - 7].decode(errors="ignore").rstrip("_")
    return f"{start}_{digest(name)}"


def unused(name: str, taken: Iterable[str]) -> str:
    """The name, numbered if need be. Case does not tell names apart on every engine."""
    folded = {other.casefold() for other in taken}
    candidate, number = name, 1
    while candidate.casefold() in folded:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def name_words(name: str) -> list[str]:
    """The words of `customer_id`, `CustomerID` or `customer id`, in lower case."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower())


def joined_name(parts: Sequence[str]) -> str:
    """Join names with `_or_`. Where that is too long, keep the first and count the others."""
    first, *others = parts
    joined = "_or_".join(parts)
    if len(joined) <= _MAX_JOINED_NAME or not others:
        return joined
    return f"{first_words(first, _MAX_JOINED_NAME)}_and_{len(others)}_more"


def names_a_code(name: str) -> bool:
    """Tell a name such as `zip` or `app_version`, whose digits are no quantity."""
    return not {*name_words(name)[-1:]}.isdisjoint(_CODE_WORDS.split())
