"""A tree or a comparison as one HTML page."""

from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from sqldecomp import files
from sqldecomp.files import PathLike
from sqldecomp.publish.report.page import framed
from sqldecomp.publish.report.tree_page import tree_page
from sqldecomp.publish.tree import Tree, as_tree


@runtime_checkable
class HasPage(Protocol):
    """A result that draws itself, as that of `compare` does."""

    def page(self) -> str: ...


@dataclass(frozen=True)
class Report:
    """The result of `report`. In a notebook it displays itself."""

    html: str = field(repr=False)

    def save(self, path: PathLike) -> None:
        """Write the page, whole or not at all."""
        files.write_text(path, self.html)

    def _repr_html_(self) -> str:
        return framed(self.html)


def report(subject: Tree | HasPage | PathLike, output: PathLike | None = None) -> Report:
    """A page that works offline, for a tree, a tree file or the result of `compare`."""
    files.check_apart([output], [subject])
    html = subject.page() if isinstance(subject, HasPage) else tree_page(as_tree(subject))
    made = Report(html)
    if output:
        made.save(output)
    return made
