"""Surveying a table with the keys of its documents in place of those."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqldecomp.counting.drawn import Drawn
from sqldecomp.counting.keys import candidates
from sqldecomp.counting.keys.final import Asked, Documents, check_apart, names_item
from sqldecomp.counting.keys.provisional import Provisional, find_keys, key_floor, keys_in
from sqldecomp.counting.keys.strings import to_walk
from sqldecomp.counting.survey.groupable import groupable_columns, require_some
from sqldecomp.counting.surveyed import SurveyedTable, survey_drawn
from sqldecomp.documents.columns import whole_document
from sqldecomp.documents.elements import Settled
from sqldecomp.engines.describe import Described, chosen_columns, matched, running_users_sql
from sqldecomp.engines.dynamic_types import with_stored_types
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.model.columns import Column, matches, matching
from sqldecomp.model.limits import check_width
from sqldecomp.model.values import Type
from sqldecomp.progress import Progress
from sqldecomp.prose import listing


@dataclass(frozen=True)
class Opener:
    session: Session
    asked: Asked
    expand: Sequence[str] | None
    """The patterns of --expand. With None, every column that holds documents is opened."""
    named: Sequence[str]
    """What other options name. A column that is named is used whole, and a key must be found."""
    exact: bool
    progress: Progress

    @property
    def _table(self) -> Described:
        return self.asked.table

    def own_columns(self) -> tuple[list[Column], list[Column], dict[str, str]]:
        """Choose the table's columns to read. Give those, the ones among them that may be
        opened, and the reason for any that is unreadable. Nothing is read."""
        table, asked = self._table, self.asked
        bases = (
            candidates.possible(table)
            if self.expand is None
            else candidates.named(table, self.expand)
        )
        if self.expand is None:
            whole = {pattern.casefold() for pattern in (*self.named, *asked.roles)}
            bases = [base for base in bases if base.name.casefold() not in whole]

        def inside(pattern: str) -> list[str]:
            return [base.name for base in bases if candidates.may_lie_in(pattern, base.name)]

        def is_own(pattern: str) -> bool:
            return not inside(pattern) or bool(matched(table, [pattern]))

        include = [*filter(is_own, asked.include), *(n for p in asked.include for n in inside(p))]
        columns, unreadable = chosen_columns(table, include, [*filter(is_own, asked.exclude)])
        check_width(len(columns))
        return columns, [base for base in bases if base in columns], unreadable

    def is_sure_of(self, base: Column) -> bool:
        """Tell whether a column that may be opened is taken for documents before it is read."""
        return bool(self.expand) or candidates.is_declared(base, self.session.dialect)

    def surveyed(self) -> tuple[SurveyedTable, Described]:
        """Survey the columns in use. Also give the table, with all keys in place."""
        session = self.session
        columns, bases, unreadable = self.own_columns()
        sure = [base.name for base in bases if self.is_sure_of(base)]
        with running_users_sql(self._table.source):
            plain = [column for column in columns if column.name not in sure]
            typed = {c.name: c for c in with_stored_types(session, self._table.relation, plain)}
            read = [typed.get(c.name) or whole_document(c) for c in columns]
            nulls = self.asked.nulls
            drawn = Drawn.of(
                session, self._table, [c.with_nulls(nulls) for c in read], self.exact, self.progress
            )
        drawn = replace(drawn, set_aside={**unreadable, **drawn.set_aside})
        texts = {c.name for c in drawn.columns if c.type is Type.TEXT} & {b.name for b in bases}
        first, filled = None, {}
        if texts or not sure:
            first = self._survey(drawn, [c for c in drawn.columns if not c.path])
            filled = {
                column.name: survey.present / first.sample.rows
                for column, survey in first.surveys.items()
                if column.name in texts and candidates.looks_like_json(survey)
            }
        documents = [whole_document(c) for c in drawn.columns if c.path or c.name in filled]
        found = self._keys(drawn.copied(), documents) if documents else None
        opened = [d for d in documents if found and self._holds_documents(found, d, filled)]
        table = self._with_keys(found, opened)
        used = self._used(table, found)
        self._check_roles(table)
        if first and not documents and len(used) == len(columns):
            return first, table
        return self._with_documents(found.drawn if found else drawn, found, opened, used), table

    def _keys(self, drawn: Drawn, documents: Sequence[Column]) -> Provisional:
        found = find_keys(drawn, documents, key_floor(drawn.size.rows), Settled())
        table = self._with_keys(found, documents)
        patterns = [*self.asked.include, *self.asked.exclude, *self.asked.roles, *self.named]
        lacking = [p for p in patterns if not (matched(table, [p]) or self._in_items(p, found))]
        inside = {p for p in self.named for d in documents if matched(table, [f"{d.base}.{p}"])}
        lacking = [pattern for pattern in lacking if pattern not in inside]
        lacking += [d.base for d in documents if self.expand and not found.columns[d]]
        if not (lacking and found.drawn.sample):
            return found
        # An option may name a key that is too rare for the sample.
        everywhere = keys_in(replace(drawn, sample=None), documents, found.floor, Settled())
        return replace(everywhere, drawn=found.drawn)

    def _holds_documents(
        self, found: Provisional, document: Column, filled: Mapping[str, float]
    ) -> bool:
        if self.expand and not found.columns[document]:
            raise InputError(
                f"{document.base} holds no JSON objects with common keys; check --expand"
            )
        share = found.share_opened(document)
        if document.base in filled:
            return bool(found.columns[document]) and 2 * share > filled[document.base]
        return bool(self.expand) or share >= found.share_of_scalars(document)

    def _with_keys(self, found: Provisional | None, opened: Sequence[Column]) -> Described:
        keys = {document.base: found.columns[document] for document in opened if found}
        plain = [column for column in self._table.columns if column.name not in keys]
        check_apart(plain, [column for own in keys.values() for column in own])
        columns = (c for column in self._table.columns for c in keys.get(column.name, [column]))
        return replace(self._table, columns=tuple(columns), opened=tuple(keys))

    def _in_items(self, pattern: str, found: Provisional | None) -> bool:
        return bool(found and any(names_item(pattern, name) for name in found.item_names))

    def _used(self, table: Described, found: Provisional | None) -> list[Column]:
        """Apply --include and --exclude, which must now match something."""

        def is_for_later(pattern: str) -> bool:
            cut = (
                found
                and found.cut_short
                and any(candidates.may_lie_in(pattern, b) for b in table.opened)
            )
            return bool(cut or self._in_items(pattern, found)) and not matched(table, [pattern])

        exclude = [pattern for pattern in self.asked.exclude if not is_for_later(pattern)]
        columns, _ = chosen_columns(table, self.asked.include, exclude)
        check_width(len(columns))
        return columns

    def _with_documents(
        self,
        drawn: Drawn,
        found: Provisional | None,
        opened: Sequence[Column],
        used: Sequence[Column],
    ) -> SurveyedTable:
        at_hand = {column.name: column for column in drawn.columns}
        # These had the type of documents, and held none.
        whole = [c for c in used if not c.path and c.name in at_hand and at_hand[c.name].path]
        kept, set_aside = groupable_columns(self.session, self._table.relation, whole)
        at_hand = {n: c for n, c in at_hand.items() if not c.path} | {c.name: c for c in kept}
        keys = {
            c.name: replace(c.with_nulls(self.asked.nulls), in_document=True)
            for c in used
            if c.path
        }
        columns = [own for c in used if (own := keys.get(c.name) or at_hand.get(c.name))]
        drawn = replace(drawn, set_aside={**drawn.set_aside, **set_aside})
        require_some(columns, drawn.set_aside)
        surveyed = self._survey(drawn, columns)
        if not (found and opened):
            return surveyed
        walked = to_walk(opened, found.settled.decoded, found.settled.rounded)
        surveyed.table.open(walked, found.floor, self.asked.nulls)
        filled = [document.base for document in opened if found.columns[document]]
        notes = [f"Opened the documents in {listing(filled, 12)}. --no-expand leaves them whole."]
        return replace(
            surveyed,
            documents=Documents(found.settled, self.asked),
            notes=[*(notes if filled and not self.expand else ()), *surveyed.notes],
        )

    def _check_roles(self, table: Described) -> None:
        for pattern in self.asked.roles:
            matching(pattern, [column.name for column in table.columns])

    def _survey(self, drawn: Drawn, columns: Sequence[Column]) -> SurveyedTable:
        return survey_drawn(drawn, columns, roles_for(columns, self.asked.roles))


def roles_for(columns: Sequence[Column], roles: Mapping[str, str]) -> dict[str, str]:
    """Keep the patterns of --as that match one of these columns."""
    names = [column.name for column in columns]
    return {pattern: role for pattern, role in roles.items() if matches(pattern, names)}
