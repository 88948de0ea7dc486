"""A tree or a comparison as one HTML page."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, runtime_checkable

from sqldecomp import overwriting
from sqldecomp.files import PathLike
from sqldecomp.publish.models.options import Request
from sqldecomp.publish.report.page import framed, page_sort
from sqldecomp.publish.report.tree_page import tree_page
from sqldecomp.publish.tree import UserTree, as_tree


@runtime_checkable
class HasPage(Protocol):
    """A result that draws itself, as that of `compare` does."""

    @property
    def sources(self) -> overwriting.Sources: ...

    def page(self) -> str: ...


@dataclass(frozen=True)
class Report:
    """The result of `report`. In a notebook it displays itself."""

    html: str = field(repr=False)
    sources: overwriting.Sources = field(default=overwriting.NO_SOURCES, repr=False, compare=False)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the page, whole or not at all. Without `force`, it replaces only such a page."""
        overwriting.write(path, self.html, page_sort, self.sources, force)

    def _repr_html_(self) -> str:
        return framed(self.html)


def report(
    subject: UserTree | HasPage | PathLike,
    output: PathLike | None = None,
    *,
    settings: PathLike | None = None,
    force: bool = False,
) -> Report:
    """A page that works offline, for a tree, a tree file or the result of `compare`."""
    if isinstance(subject, str | os.PathLike):
        sources = overwriting.Sources((Path(subject).absolute(),))
    else:
        sources = subject.sources
    if isinstance(subject, HasPage):
        html = subject.page()
    else:
        html = tree_page(as_tree(subject), Request.of(subject, settings).options)
    made = Report(html, sources)
    if output:
        made.save(output, force=force)
    return made
