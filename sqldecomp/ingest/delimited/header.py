"""Which of a file's first rows is the header, and the names that it gives the columns."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from sqldecomp.prose import listing

Row = Sequence[str]

_FIGURE = re.compile(r"\s*[-+]?\.?\d[\d.,:/ -]*")
_MOST_SETTINGS = 20
_SETTING = re.compile(
    r"\b(report|account|currency|balance|date|period|from|to|generated|created|exported|updated"
    r"|source|title|version|units?|filters?|time ?zone|rows|author|company)\b",
    re.IGNORECASE,
)
_YEAR = re.compile(r"\s*(19|20)\d\d\s*")


def filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def find(rows: Sequence[Row], titles: bool) -> int:
    """Return the header's place. With `titles`, it may stand below rows that are mostly empty."""
    places = [place for place, row in enumerate(rows) if filled(row)]
    first = places[0]
    widths = Counter(len(rows[place]) for place in places)
    width = max(widths, key=lambda width: (widths[width], width))
    fullest = max(filled(rows[place]) for place in places if len(rows[place]) == width)

    def is_title(place: int) -> bool:
        block = [*itertools.takewhile(filled, rows[place:])]
        apart = place + len(block) < places[-1] and all(len(row) < width for row in block)
        commented = all(row and row[0].startswith("# ") for row in rows[place : place + 2])
        commented = commented or (rows[place][0].startswith("# ") and len(rows[place]) != width)
        return filled(rows[place]) <= fullest / 2 or apart or commented

    for place in places:
        if place + 1 == len(rows) or not is_title(place):
            break
    if not titles or place == first:
        return first
    above = [rows[earlier] for earlier in places if earlier < place]
    narrow = all(len(row) < width or (filled(row) == 1 and width > 2) for row in above)
    # A header with few names has rows below it that are data, not more names.
    if not filled(rows[place - 1]) and narrow:
        return place
    if narrow and _names_years(rows[place]):
        return place
    if any(map(_FIGURE.fullmatch, rows[place])):
        return first
    return place if all(len(row) < width for row in above) or _heads(rows[place:]) else first


def is_table(rows: Sequence[Row]) -> bool:
    """Tell whether some of these lines above the header are a table, and so no title."""
    for _, group in itertools.groupby(rows, lambda row: filled(row) > 0):
        block = [row for row in group if filled(row) and not row[0].startswith("#")]
        width = max(map(filled, block), default=0)
        block = [*itertools.dropwhile(lambda row: filled(row) < width, block)]  # noqa: B023
        if len(block) < 2 or any(row[0].rstrip().endswith(":") for row in block):
            continue
        settings = sum(bool(_SETTING.search(row[0])) for row in block)
        if width == 2 and settings > len(block) / 2 and len(block) <= _MOST_SETTINGS:
            # A table's rows may all be accounts, but no setting's name has a number or comes twice.
            labels = {row[0] for row in block if not any(map(str.isdigit, row[0]))}
            if len(labels) == len(block):
                continue
        figures = [[bool(_FIGURE.fullmatch(field)) for field in row[:width]] for row in block]
        # Settings have a name first, and values of several sorts. A table's rows are alike.
        alike = all(row == figures[1] for row in figures[1:])
        if width == 1:
            brief = len(block) > 3 * max(len(row[0].split()) for row in block)
            found = brief or (len(block) > 2 and _heads(block))
        elif len(block) == 2:
            found = _heads(block) and (width > 2 or figures[1][0])
        else:
            found = alike or _heads(block)
        if found or (width > 1 and len(block) > _MOST_SETTINGS):
            return True
    return False


def stands_out(rows: Sequence[Row]) -> bool:
    """Tell whether the first row is unlike those below it, as a header is."""

    def look(text: str) -> tuple[bool, ...]:
        return any(map(str.isdigit, text)), text[0].isupper(), "@" in text

    for place, name in enumerate(map(str.strip, rows[0])):
        values = [row[place].strip() for row in rows[1:] if place < len(row) and row[place].strip()]
        if name and values:
            recurring = name not in values and len(set(values)) <= len(values) / 2
            if recurring or look(name) not in map(look, values):
                return True
    return False


def has_figures_below(rows: Sequence[Row]) -> bool:
    return _heads(rows) or _names_years(rows[0])


def resembles_data(rows: Sequence[Row]) -> bool:
    return any(map(_FIGURE.fullmatch, rows[0])) and not _heads(rows)


def resembles_title(rows: Sequence[Row]) -> bool:
    return filled(rows[0]) < max(map(filled, rows)) / 2


def names(header: Row) -> tuple[tuple[str, ...], tuple[str, ...], list[str]]:
    """Return distinct names, those among them that the header left empty, and notes."""
    written = [field.replace("\0", "").strip() for field in header]
    reserved = {name.lower() for name in written}
    chosen: dict[str, str] = {}
    unnamed, repeated = [], []
    for place, own in enumerate(written, 1):
        name = stem = own or f"column{place}"
        number = 1
        # DuckDB can't tell names apart by their case.
        while name.lower() in chosen or (name != own and name.lower() in reserved):
            number += 1
            name = f"{stem}_{number}"
        chosen[name.lower()] = name
        if not own:
            unnamed.append(name)
        elif name != own:
            repeated.append(name)
    notes = [f"Numbered the names that the header repeats: {listing(repeated)}."]
    return tuple(chosen.values()), tuple(unnamed), notes if repeated else []


def _names_years(row: Row) -> bool:
    """Tell whether its only figures are years at even steps, as above a column for each."""
    figures = [*filter(_FIGURE.fullmatch, row)]
    if not all(map(_YEAR.fullmatch, figures)):
        return False
    steps = {int(later) - int(year) for year, later in itertools.pairwise(figures)}
    return len(steps) == 1 and (len(figures) > 2 or steps <= {1, -1}) and steps != {0}


def _heads(rows: Sequence[Row]) -> bool:
    """Tell whether the first row has a word above a column of figures."""
    for place, name in enumerate(rows[0]):
        values = [row[place] for row in rows[1:] if place < len(row) and row[place].strip()]
        figures = sum(bool(_FIGURE.fullmatch(value)) for value in values)
        if name.strip() and not _FIGURE.fullmatch(name) and figures > len(values) / 2:
            return True
    return False
