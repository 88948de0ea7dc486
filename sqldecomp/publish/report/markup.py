"""HTML in which all text is escaped, unless it was made here."""

from html import escape

from sqldecomp.publish.text import printable


class Markup(str):
    __slots__ = ()


def tag(selector: str, *children: str, **attributes: object) -> Markup:
    """Make an element, as in `tag("td.figure", "12", data_sort=12)`."""
    name, *classes = selector.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    written = "".join(
        f' {key.replace("_", "-")}="{_escaped(str(value))}"' for key, value in attributes.items()
    )
    return Markup(f"<{name}{written}>{joined(*children)}</{name}>")


def joined(*parts: str) -> Markup:
    return Markup("".join(part if isinstance(part, Markup) else _escaped(part) for part in parts))


def _escaped(text: str) -> str:
    return escape(printable(text))
