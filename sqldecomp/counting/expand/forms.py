"""Telling the type of a key's column from the least and greatest rank of its values."""

from collections.abc import Sequence

from sqlglot import exp

from sqldecomp.model.columns import Form
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.relation import computed_once
from sqldecomp.sqlgen.render import fill

NUMBER_TYPES = ("number", "BIGINT", "UBIGINT", "INTEGER", "DECIMAL", "DOUBLE")
"""What the engines call a JSON number."""
_STRING_TYPES = ("string", "STRING", "VARCHAR")
# From INTEGER on, each number's form holds those before it.
_NUMBERS = (Form.BIG_INTEGER, Form.INTEGER, Form.DECIMAL, Form.LONG_DECIMAL, Form.NUMBER)
_INSTANTS = (Form.TIMESTAMPTZ, Form.TIMESTAMP, Form.DATE)
_RANKED = (*_NUMBERS, *_INSTANTS, Form.TEXT)
_SHORT = 11
"""A number of this many characters has at most 9 places."""
_DECIMAL = "-?[0-9]+[.][0-9]{1,9}"
_SURELY_ZONED = (
    "[12][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])"
    "T([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]{1,6})?(Z|[+-]0[0-9]:00)"
)
"""The usual timestamps, which need no calendar to vouch for them."""
_FITS_A_DOUBLE = "-?[0-9.]{1,16}"
_LONG_DECIMAL = (
    "-?([0-9]{1,20}[.][0-9]{1,18}|[0-9]([.][0-9]{1,7})?e-(1[01]|[0-9])|[0-9][.][0-9]{1,16}e1?[0-9])"
)


def json_type(kind: str) -> str:
    """Name a JSON type as JSON does, whatever the engine calls it."""
    names = dict.fromkeys(_STRING_TYPES, "string") | dict.fromkeys(NUMBER_TYPES, "number")
    return names.get(kind) or kind.lower().removesuffix("_value")


def with_forms(rows: Expr, carried: Sequence[str], dialect: Dialect) -> exp.Select:
    """Give rows that have a `node` and its `kind` the rank of the narrowest `form` to hold it."""
    template = dialect.json.get("scalar_text") or dialect.json["own_text"]
    is_scalar = exp.In(
        this=build.ref("kind"), expressions=[*map(build.string, _STRING_TYPES + NUMBER_TYPES)]
    )
    text = build.when(is_scalar, fill(template, dialect, node=build.ref("node")))
    kept = [*carried, "kind"]
    texts = build.select([*map(build.ref, [*kept, "node"]), build.alias(text, "spelled")], rows)
    form = _rank(build.ref("node"), build.ref("kind"), build.ref("spelled"), dialect)
    outputs = [*map(build.ref, kept), build.alias(form, "form")]
    return build.select(outputs, computed_once(texts, "texts", dialect))


def _rank(node: Expr, kind: Expr, text: Expr, dialect: Dialect) -> Expr:
    def rank(form: Form) -> Expr:
        return build.number(_RANKED.index(form))

    def matches(pattern: str) -> Expr:
        whole = build.string(f"^{pattern}$")
        return fill(dialect.json["matches"], dialect, text=text, pattern=whole)

    def like(pattern: str) -> Expr:
        return exp.Like(this=text.copy(), expression=build.string(pattern))

    def reads_as(form: Form) -> Expr:
        return build.not_null(json_paths.read_form(form, node, (), dialect))

    whole = build.when(reads_as(Form.INTEGER), rank(Form.INTEGER), rank(Form.BIG_INTEGER))
    # Most numbers are short, and need no pattern.
    short = exp.LTE(this=exp.Length(this=text.copy()), expression=build.number(_SHORT))
    unusual = build.any_of([like("%e%"), like("NaN"), like("%Infinity")])
    plain = build.all_of([short, exp.Not(this=unusual)])
    numbers = [
        (plain, build.when(like("%.%"), rank(Form.DECIMAL), rank(Form.INTEGER))),
        (matches("-?[0-9]{1,18}"), rank(Form.INTEGER)),
        (build.all_of([matches(_DECIMAL), matches(_FITS_A_DOUBLE)]), rank(Form.DECIMAL)),
        (matches(_LONG_DECIMAL), rank(Form.LONG_DECIMAL)),
        (matches("-?[0-9]{1,38}"), whole),
    ]
    instants = [(reads_as(form), rank(form)) for form in _INSTANTS]
    instant = build.case(
        [(matches(_SURELY_ZONED), rank(Form.TIMESTAMPTZ)), *instants], rank(Form.TEXT)
    )
    string = build.when(like("____-__-__%"), instant, rank(Form.TEXT))
    scalars = {_STRING_TYPES: string, NUMBER_TYPES: build.case(numbers, rank(Form.NUMBER))}
    return build.case(
        (exp.In(this=kind.copy(), expressions=[*map(build.string, types)]), then)
        for types, then in scalars.items()
    )


def form_between(least: int, greatest: int) -> Form:
    """Choose the form that reads every value. Both ranks are of strings, or both of numbers."""
    low, high = _RANKED[least], _RANKED[greatest]
    if low is Form.BIG_INTEGER:
        return low if high in (low, Form.INTEGER) else Form.NUMBER
    return high if low is high or high in _NUMBERS else Form.TEXT


def form_holding(one: Form, other: Form) -> Form:
    """Choose the form that reads the values of two, both of strings or both of numbers."""
    return form_between(*sorted(map(_RANKED.index, (one, other))))
