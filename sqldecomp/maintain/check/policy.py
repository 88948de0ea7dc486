"""Which findings fail, by the options and by `check` in the settings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from sqldecomp.errors import InputError, unknown
from sqldecomp.maintain.drift import Bounds
from sqldecomp.maintain.finding import NAMES, Finding
from sqldecomp.maintain.news.typed import lies_in, reading
from sqldecomp.model.columns import as_list, fits
from sqldecomp.model.history import now
from sqldecomp.model.limits import parse_bound
from sqldecomp.model.tree import Node, Tree
from sqldecomp.publish.settings.file import Settings, Types, checked, texts

_BOUNDS = ("growth", "exceptions", "change")
_SECTION: Types = {
    "ignore": (list,),
    "fail_on": (list, str),
    **{f"max_{bound}": (str, float, int) for bound in _BOUNDS},
}
_RULE: Types = {
    **dict.fromkeys(("segment", "column", "finding"), (str, list)),
    "until": (date, str),
    "reason": (str,),
}


@dataclass(frozen=True)
class Ignore:
    """A rule for the findings that fit all its parts. One that is empty fits any."""

    segments: Sequence[str]
    columns: Sequence[str]
    findings: Sequence[str]
    until: date | None
    """From this day on it no longer holds."""

    @property
    def has_ended(self) -> bool:
        return self.until is not None and self.until <= now().date()

    def fits(self, finding: Finding, tree: Tree) -> bool:
        if self.has_ended or (self.findings and finding.kind not in self.findings):
            return False
        nodes = [tree.node(name) for name in finding.homes]
        if self.segments and not (nodes and all(map(self.fits_node, nodes))):
            return False
        named = [self._fits_key(key, nodes) for key in finding.subjects]
        # A renamed key may go by its old name or by its new one.
        is_named = any(named) if finding.kind == "renamed key" else bool(named) and all(named)
        return not self.columns or is_named

    def fits_node(self, node: Node) -> bool:
        """A branch stands for all below it."""
        is_own = any(fits(node.name, pattern) for pattern in self.segments)
        return is_own or bool(node.parent and self.fits_node(node.parent))

    def _fits_key(self, key: str, nodes: Sequence[Node]) -> bool:
        """Take a column's name, a key's, that of an object around it, or its typed column's."""
        typed = (t.output.name for n in nodes for t in reading(n.outputs, [key]) if t.key == key)
        names = [key, *typed]
        patterns = [pattern.replace("[]", "") for pattern in self.columns]
        return any(lies_in(name, p) or fits(name, p) for name in names for p in patterns)


@dataclass(frozen=True)
class Policy:
    bounds: Bounds
    fail_on: Sequence[str]
    ignore: Sequence[Ignore]

    @staticmethod
    def of(settings: Settings, fail_on: object, **bounds: float | str | None) -> "Policy":
        """Take None, or nothing, for an option that was not given."""
        with settings.blamed():
            section = checked(settings.check, _SECTION, "check")
            rules = [_rule(rule) for rule in section.get("ignore", ())]
            failing = _findings(texts(section.get("fail_on", []), "fail_on"))
            given = _bounds({bound: section.get(f"max_{bound}") for bound in _BOUNDS}, "max_")
        given |= _bounds(bounds, "--max-")
        asked = [part for names in as_list(fail_on) for part in names.split(",")]
        return Policy(Bounds(**given, given=frozenset(given)), _findings(asked) or failing, rules)

    def applied(self, finding: Finding, tree: Tree) -> Finding:
        if any(rule.fits(finding, tree) for rule in self.ignore):
            return replace(finding, failed=False, ignored=True)
        # A check that could not run has not passed.
        may_fail = not self.fail_on or finding.kind in (*self.fail_on, "partition")
        return replace(finding, failed=finding.failed and may_fail)

    def notes(self, tree: Tree) -> Iterator[str]:
        for number, rule in enumerate(self.ignore, start=1):
            if rule.has_ended:
                yield f"Ignore rule {number} ended on {rule.until}; remove it from the settings."
            elif rule.segments and not any(map(rule.fits_node, tree.nodes)):
                yield f"Ignore rule {number} names no segment of this tree."


def _bounds(given: dict[str, Any], start: str) -> dict[str, float]:
    return {
        name: parse_bound(start + name, bound) for name, bound in given.items() if bound is not None
    }


def _findings(names: Sequence[str]) -> list[str]:
    """Spell them as findings do, whether they have spaces, hyphens or underscores."""
    known = {name.lower(): name for name in NAMES}
    spelled = [name.strip().lower().replace("_", " ").replace("-", " ") for name in names]
    for name in spelled:
        if name not in known:
            raise unknown("finding", name, NAMES)
    return [known[name] for name in spelled]


def _rule(content: object) -> Ignore:
    rule = checked(content, _RULE, "an ignore rule")
    segments, columns, findings = (
        texts(rule.get(key, []), f"{key} of an ignore rule")
        for key in ("segment", "column", "finding")
    )
    if not (segments or columns or findings):
        raise InputError("an ignore rule must name a segment, a column or a finding")
    try:
        until = date.fromisoformat(str(rule["until"])) if "until" in rule else None
    except ValueError:
        raise InputError("until of an ignore rule must be a day, as in 2025-01-31") from None
    return Ignore(segments, columns, _findings(findings), until)
