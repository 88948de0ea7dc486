"""The SQL of each typed column, and of the test for values that its key's columns leave."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

from sqlglot import exp

from sqldecomp.documents import casts
from sqldecomp.model.outputs.typed import (
    SCALAR_TYPES,
    Form,
    Output,
    Route,
    Spelling,
    Turn,
    all_outputs,
)
from sqldecomp.model.values import Type, Value
from sqldecomp.publish.models.parsing import Parsed
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import fill

CAST = "cast"
"""The key, in the `meta` of a cast's expression, of its form, its spellings and its text."""
_ANY_TEXT = (Form.TEXT, Form.BOOLEAN, Form.INTEGER, Form.DECIMAL)
"""An element's usual text has all the digits that these keep."""


class TypedValues:
    """Reads some of one model's typed columns from its documents."""

    def __init__(
        self,
        outputs: Sequence[Output],
        wanted: Sequence[Output],
        documents: Mapping[str, Expr],
        taken: Collection[str],
        dialect: Dialect,
        *,
        nulls: Sequence[Value] = (),
        start: Route = (),
    ) -> None:
        """`outputs` are all the model's columns. A child's routes begin with its `start`."""
        self._outputs, self._dialect, self._nulls, self._start = outputs, dialect, nulls, start
        needed = (own for output in wanted for own in (*self._earlier(output), output))
        routes = [
            (r, o.form.is_json or bool(o.json_types)) for o in needed for r in self._routes(o)
        ]
        self.parsed = Parsed(documents, routes, taken, dialect)

    def value(self, output: Output) -> Expr:
        if output.form.is_json:
            return self._json(output)
        value = self._cast(output)
        if not output.stray:
            return value
        tests = [build.is_null(self._cast(earlier)) for earlier in self._earlier(output)]
        if output.form is Form.TEXT:
            tests.append(_is_no_blank(value.copy()))
        return build.when(build.all_of(tests), value)

    def is_unread(self, output: Output) -> Expr:
        """Build the test for a value at a column's routes that no column of its key reads."""
        own = [other for other in self._outputs if other.shares_route(output)]
        tests = [build.is_null(self.value(other)) for other in own]
        if output.form.is_json:
            only = (*SCALAR_TYPES, "array") if self._is_opened(output) else ()
            present = build.not_null(self._json(replace(output, form=Form.JSON, json_types=only)))
            return build.all_of([present, *tests])
        return build.all_of([_is_no_blank(self.text(output)), *tests])

    def text(self, output: Output) -> Expr:
        """Build the text that a scalar column is cast from, but for an object that others read."""
        text = self._without_nulls(self._text(output), numbers=False)
        if not self._is_opened(output):
            return text
        first = exp.Substring(this=text.copy(), start=build.number(1), length=build.number(1))
        return build.when(exp.NEQ(this=first, expression=build.string("{")), text)

    def _is_opened(self, output: Output) -> bool:
        """Tell whether other columns read the keys of an object in this one's place."""
        return not self._opened.isdisjoint(output.routes)

    @cached_property
    def _opened(self) -> set[Route]:
        return {r[:n] for output in self._outputs for r in output.routes for n in range(len(r))}

    def _earlier(self, output: Output) -> Iterator[Output]:
        """Yield the columns whose values a stray one leaves to them."""
        for other in self._outputs if output.stray else ():
            if other == output:
                return
            if other.shares_route(output) and not other.form.is_json:
                yield other

    def _routes(self, output: Output) -> Sequence[Route]:
        if self._start:
            return [(*self._start, *route) for route in output.routes]
        exact = not output.form.is_json and self._is_quoted(output)
        return [*map(exactly, output.routes)] if exact else output.routes

    def _is_quoted(self, output: Output) -> bool:
        """A key's columns all read the same text, so that none rounds what another would keep."""
        own = (o for o in self._outputs if o.shares_route(output) and not o.form.is_json)
        return needs_quoting(self._outputs if self._start else [output, *own], self._dialect)

    def _cast(self, output: Output) -> Expr:
        is_number, text = output.form.json_type == "number", self._text(output)
        text = text if is_number else self._without_nulls(text, numbers=False)
        if output.exact and output.form is Form.LONG_DECIMAL:
            text = casts.within_18_places(text, self._dialect)
        value = marked_cast(text, output.form, output.spellings, self._dialect)
        return self._without_nulls(value, numbers=True) if is_number else value

    def _without_nulls(self, value: Expr, *, numbers: bool) -> Expr:
        """Make NULL of what --null names: as numbers, or else as texts."""
        for null in self._nulls:
            if numbers and null.type is Type.DECIMAL and null.text[-1].isdigit():
                value = exp.Nullif(this=value, expression=build.number(null.text))
            elif not numbers and null.type is Type.TEXT:
                value = exp.Nullif(this=value, expression=build.string(null.text))
        return value

    def _text(self, output: Output) -> Expr:
        # Where long numbers are put in quotes, their type tells nothing.
        only = output.json_types
        if "number" in only and self._is_quoted(output):
            only = SCALAR_TYPES
        exact = output.exact or output.form not in _ANY_TEXT
        return self._first(self._routes(output), only, partial(self.parsed.text, exact=exact))

    def _json(self, output: Output) -> Expr:
        def read(route: Route) -> Expr:
            node = self.parsed.node(route)
            if output.single:
                node = json_paths.as_list(node, self._dialect)
            value = fill(self._dialect.json[f"as_{output.form}"], self._dialect, node=node)
            value.meta[CAST] = output.form, (), node
            return value

        return self._first(self._routes(output), output.json_types, read)

    def _first(
        self, routes: Sequence[Route], only: Sequence[str], read: Callable[[Route], Expr]
    ) -> Expr:
        def guarded(route: Route) -> Expr:
            if not only:
                return read(route)
            json_type = json_paths.type_of(self.parsed.node(route), self._dialect)
            return build.when(build.among(json_type, only), read(route))

        first, *others = map(guarded, routes)
        return exp.Coalesce(this=first, expressions=others) if others else first


def marked_cast(text: Expr, form: Form, spellings: Sequence[Spelling], dialect: Dialect) -> Expr:
    value = casts.cast(text, form, dialect, spellings)
    if form is not Form.TEXT:
        value.meta[CAST] = form, spellings, text
    return value


def needs_quoting(outputs: Sequence[Output], dialect: Dialect) -> bool:
    """Tell columns, with their children's, of which the engine's parser would round one."""
    return any(
        casts.is_rounded(Form.TEXT if output.exact else output.form, dialect)
        for _, output in all_outputs(outputs)
        if output.form is not Form.TEXT or output.exact
    )


def exactly(route: Route) -> Route:
    """Put the long numbers of each document on a route in quotes."""
    first, *others = route
    steps = ((step, Turn.EXACT) if step is Turn.DECODE else (step,) for step in others)
    return (first, Turn.EXACT, *(step for own in steps for step in own))


def _is_no_blank(text: Expr) -> Expr:
    return exp.Not(this=exp.Paren(this=build.among(text, casts.BLANKS)))
