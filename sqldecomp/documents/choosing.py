"""Choosing the types of a key's columns, from the looks of its values and from its name."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqldecomp.documents.looks import FRACTIONS, NUMBERS, SPELLED, Look, looks_read
from sqldecomp.model.names import name_words, names_a_code
from sqldecomp.model.outputs.typed import Form, Spelling

Values = Counter[tuple[str, Look]]
"""By their JSON type and their look."""
EXACT_NUMBERS = (Form.INTEGER, Form.DECIMAL, Form.LONG_DECIMAL)
_NUMBERS = (Form.INTEGER, Form.BIG_INTEGER, Form.DECIMAL, Form.LONG_DECIMAL, Form.NUMBER)
_WIDER = {
    Form.INTEGER: _NUMBERS,
    Form.DECIMAL: _NUMBERS[2:],
    Form.LONG_DECIMAL: _NUMBERS[3:],
    Form.DATE: (Form.DATE, Form.TIMESTAMP, Form.TIMESTAMPTZ),
}
_NEARLY_ALL = 0.9
_TIME_WORDS = """
at on time timestamp ts date datetime epoch created updated modified deleted started ended finished
expires expiry exp iat nbf since until start end sent received seen when
"""
_AMOUNT_WORDS = "qty quantity count amount total price cost size age score"


class Choice(NamedTuple):
    form: Form
    spellings: tuple[Spelling, ...] = ()

    def left(self, values: Values) -> Values:
        """Keep the values that a column of this type does not read. A blank is none."""
        read = looks_read(self.form, self.spellings) | {Look.BLANK}
        return Counter({both: n for both, n in values.items() if both[1] not in read})


@dataclass(frozen=True)
class Meaning:
    """What a key's name, or a wrapper around its values, says of them."""

    time: bool = False
    code: bool = False
    number: bool = False
    amount: bool = False

    @staticmethod
    def of(name: str, wrappers: Collection[str] = ()) -> "Meaning":
        """Take in the JSON types, or `time`, that its wrappers stand for."""
        words = name_words(name)
        code = names_a_code(name)
        return Meaning(
            time="time" in wrappers or not (code or set(words).isdisjoint(_TIME_WORDS.split())),
            code=code,
            number="number" in wrappers and "string" not in wrappers,
            amount=not {*words[-1:]}.isdisjoint(_AMOUNT_WORDS.split()),
        )


def choose(values: Values, meaning: Meaning, *, strays: bool = True) -> list[Choice]:
    """Give one type that holds all values, or one for nearly all and then those of the strays."""
    real = _real(values)
    best = min(_options(real, meaning), key=lambda choice: _misfits(choice, real))
    left = best.left(real)
    if not real or left.total() > strays * (1 - _NEARLY_ALL) * real.total():
        return [Choice(Form.TEXT)]
    return [best, *(choose(left, meaning, strays=False) if left else ())]


def widened(saved: Choice, values: Values, meaning: Meaning) -> Choice:
    """Let a column read more of the values, if all that it reads today stay equal."""
    real, left = _real(values), saved.left(values)
    had = saved.spellings + (Spelling.DATE,) * (saved.form is Form.DATE)
    forms = _WIDER.get(saved.form, [saved.form])
    wider = (_with_spellings(form, real, meaning, had) for form in forms)
    safe = (choice for choice in wider if choice.left(real).keys() <= left.keys())
    return min([saved, *safe], key=lambda choice: choice.left(real).total())


def _real(values: Values) -> Values:
    return Counter({both: n for both, n in values.items() if both[1] is not Look.BLANK})


def _misfits(choice: Choice, values: Values) -> tuple[int, bool]:
    """Count what a type leaves. Whoever writes 5.0 will write 5.5 too."""
    whole = choice.form in (Form.INTEGER, Form.BIG_INTEGER)
    return choice.left(values).total(), whole and any(v is Look.POINT_ZERO for _, v in values)


def _options(values: Values, meaning: Meaning) -> Iterator[Choice]:
    """Yield the types that may be chosen, the best first."""
    yield Choice(Form.BOOLEAN)
    for form in (Form.DATE, Form.TIMESTAMP, Form.TIMESTAMPTZ):
        yield _with_spellings(form, values, meaning)
    json_types, looks = {json_type for json_type, _ in values}, {look for _, look in values}
    if meaning.number or ("number" in json_types and not (meaning.code and "string" in json_types)):
        yield from map(Choice, _NUMBERS)
    # In quotes, digits alone may be a code, and a double's exponent a part of a hash.
    elif looks <= NUMBERS and not meaning.code and (looks & FRACTIONS or meaning.amount):
        yield from map(Choice, EXACT_NUMBERS)


def _with_spellings(
    form: Form, values: Values, meaning: Meaning, had: Sequence[Spelling] = ()
) -> Choice:
    possible = {Form.TIMESTAMP: [Spelling.DATE], Form.TIMESTAMPTZ: list(Spelling)}.get(form, [])
    looks = {look for _, look in values}
    shown = [s for s in SPELLED if looks & SPELLED[s] and (meaning.time or s != Spelling.EPOCH)]
    return Choice(form, tuple(s for s in possible if s in had or s in shown))
