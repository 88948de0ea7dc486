"""Data, scripts and styles, bound into one page that can load and send nothing."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from importlib import resources

from sqldecomp.overwriting import told_by
from sqldecomp.publish.report.markup import Markup
from sqldecomp.publish.text import printable

_SHARED = ("page.css", "dom.js", "chart.js")
page_sort = told_by(
    "page",
    r'<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
    r"""<meta http-equiv="Content-Security-Policy" content="default-src 'none'; """
    r"style-src 'sha256-\S+'; script-src 'sha256-\S+'; base-uri 'none'; form-action 'none'",
)


@dataclass(frozen=True)
class Sql:
    """Shown with its control characters spelled out, and copied exactly."""

    text: str


def page(title: str, body: Markup, data: Mapping[str, object], assets: Sequence[str]) -> str:
    """Bind a page. The body shows without scripts, which add to it from the data."""
    style, script = (_joined([*_SHARED, *assets], ending) for ending in (".css", ".js"))
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    # Without "<", no text can end the element or open a comment in it.
    payload = json.dumps(_visible(data), separators=(",", ":")).replace("<", r"\u003c")
    return _asset("page.html").format(
        title=escape(printable(title)),
        policy=policy,
        style=style,
        script=script,
        body=body,
        data=payload,
    )


def framed(html: str) -> str:
    """The page for a notebook, in a frame that keeps the two out of each other's reach."""
    return (
        '<iframe title="sqldecomp report" sandbox="allow-scripts" '
        f'style="width:100%;height:760px;border:0" srcdoc="{escape(html)}"></iframe>'
    )


def _visible(data: object) -> object:
    """The data with every control character and bidi mark spelled out."""
    match data:
        case str():
            return printable(data)
        case Sql(text):
            return {"shown": "\n".join(map(printable, text.split("\n"))), "exact": text}
        case dict():
            return {key: _visible(value) for key, value in data.items()}
        case list() | tuple():
            return [_visible(item) for item in data]
    return data


def _asset(name: str) -> str:
    return (resources.files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _joined(names: Sequence[str], ending: str) -> str:
    return "\n".join(_asset(name) for name in names if name.endswith(ending))


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
