"""How XML becomes JSON, beyond its names. docs/records.md states the convention.

Whether a path holds numbers is known only after the last record. So a reader marks each text that
looks like one, with a character that XML does not allow, and SQL takes the marks off.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from sqldecomp.documents.choosing import Meaning
from sqldecomp.documents.wrappers import key_field_among
from sqldecomp.ingest.records import sql
from sqldecomp.ingest.texts.forms import NOTHING
from sqldecomp.model import paths
from sqldecomp.model.names import digest
from sqldecomp.model.read_options import Earlier
from sqldecomp.model.values import NUMBERS
from sqldecomp.sqlgen.build import Expr

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
NUMBER = re.compile(rf"{_INTEGER.pattern}|-?(?:0|[1-9][0-9]{{0,17}})\.[0-9]+")
_MARK, _MARK_IN_JSON = "\x02", r'"\\u0002'


class Convention:
    """One reading of some files, which follows what earlier files were read as."""

    def __init__(self, earlier: Earlier) -> None:
        self._types = earlier.types
        self._paired = earlier.options.pairs or ()
        self.marked: set[str] = set()
        """The paths, as digests, at which some texts were marked."""
        self.worded: set[str] = set()
        """Those at which some text is no number."""

    def texts_at(self, steps: paths.Steps) -> "Texts":
        known = next((self._types[s] for s in paths.stems(steps) if s in self._types), None)
        if known and known not in NUMBERS:
            return Texts(self, "", None)
        # As a version, 1.10 is not 1.1.
        pattern = _INTEGER if steps and not known and Meaning.of(steps[-1]).code else NUMBER
        return Texts(self, digest(ascii(steps)), pattern, firm=bool(known))

    def is_always_a_list(self, steps: paths.Steps) -> bool:
        return paths.is_among(steps, self._paired)


@dataclass(slots=True)
class Texts:
    """The texts at one path."""

    convention: Convention
    path: str
    number: re.Pattern[str] | None
    """None once they are known to be no numbers."""
    firm: bool = False
    """They were numbers in earlier files, and a word does not change that."""

    def typed(self, text: str) -> str:
        if self.number and self.number.fullmatch(text):
            self.convention.marked.add(self.path)
            return _MARK + self.path + text
        if self.number and not self.firm and text not in NOTHING:
            self.convention.worded.add(self.path)
            self.number = None
        return text


@lru_cache(1024)
def is_pair(*members: str) -> bool:
    return key_field_among(members) is not None


def with_texts(document: Expr, at: str = "[0-9a-f]{6}") -> Expr:
    """Take the marks off, and leave the texts in their quotes."""
    return sql.replaced(document, f"{_MARK_IN_JSON}(?:{at})", '"')


def with_numbers(document: Expr, mixed: set[str]) -> Expr:
    """Make numbers of the marked texts, except at the paths that have words too."""
    if mixed:
        document = with_texts(document, "|".join(sorted(mixed)))
    return sql.replaced(document, f'{_MARK_IN_JSON}[0-9a-f]{{6}}([^"]*)"', r"\1")
