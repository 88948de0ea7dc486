"""Surveying a table with the keys of its documents in place of those."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from sqldecomp.counting.drawn import Drawn
from sqldecomp.counting.keys import candidates, glance, patterns
from sqldecomp.counting.keys.final import Asked, Documents
from sqldecomp.counting.keys.provisional import Provisional, find_keys, keys_in
from sqldecomp.counting.keys.strings import to_walk
from sqldecomp.counting.survey.groupable import groupable_columns, require_some
from sqldecomp.counting.surveyed import SurveyedTable, survey_drawn
from sqldecomp.documents.columns import whole_document
from sqldecomp.documents.elements import Settled
from sqldecomp.engines.describe import Described, running_users_sql
from sqldecomp.engines.dynamic_types import with_stored_types
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.model.columns import Column
from sqldecomp.model.limits import key_floor
from sqldecomp.model.paths import DOCUMENT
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
        columns, unreadable = patterns.own_columns(asked, bases)
        return columns, [base for base in bases if base in columns], unreadable

    def is_sure_of(self, base: Column) -> bool:
        """Tell whether a column that may be opened is taken for documents before it is read."""
        return bool(self.expand) or candidates.is_declared(base, self.session.dialect)

    def may_be_text(self, base: Column) -> bool:
        """Tell whether a column that may be opened has to show that it holds JSON."""
        # Where only values have types, a declared type is still a good guess.
        texts = (Type.TEXT, Type.OTHER) if self.session.dialect.dynamic_types else (Type.TEXT,)
        return base.type in texts and not self.is_sure_of(base)

    def surveyed(self) -> tuple[SurveyedTable, Described]:
        """Survey the columns in use. Also give the table, with all keys in place."""
        _, bases, _ = self.own_columns()
        with running_users_sql(self._table.source):
            texts = [*filter(self.may_be_text, bases)]
            likely = glance.likely_documents(self.session, self._table, texts)
        return self._surveyed(likely)

    def _surveyed(self, likely: Collection[str]) -> tuple[SurveyedTable, Described]:
        """Take the `likely` columns for documents, and begin again if one proves to be none."""
        columns, bases, unreadable = self.own_columns()
        sure = [base.name for base in bases if self.is_sure_of(base) or base.name in likely]
        drawn = self._drawn(columns, sure)
        drawn = replace(drawn, set_aside={**unreadable, **drawn.set_aside})
        names = {base.name for base in bases}
        texts = [c for c in drawn.columns if c.type is Type.TEXT and c.name in names]
        # Without documents, this survey is the only one.
        surveyed = texts if sure else drawn.columns
        first = self._survey(drawn, surveyed) if surveyed else None
        filled = _filled_with_json(first, texts) if first else {}
        documents = [whole_document(c) for c in drawn.columns if c.path or c.name in filled]
        found = self._keys(drawn.copied(), documents) if documents else None
        # A guess stands only where the survey would have agreed, however filled the column is.
        filled |= dict.fromkeys(likely, 1.0)
        opened = [d for d in documents if found and self._holds_documents(found, d, filled)]
        if len(proven := [d.base for d in opened if d.base in likely]) < len(likely):
            return self._surveyed(proven)
        table = patterns.with_keys(self._table, found, opened)
        used = patterns.used_columns(self.asked, table, found)
        if first and not documents and len(used) == len(columns):
            return first, table
        return self._with_documents(found.drawn if found else drawn, found, opened, used), table

    def _drawn(self, columns: Sequence[Column], documents: Collection[str]) -> Drawn:
        session, table = self.session, self._table
        with running_users_sql(table.source):
            plain = [column for column in columns if column.name not in documents]
            typed = {c.name: c for c in with_stored_types(session, table.relation, plain)}
            read = (typed.get(c.name) or whole_document(c) for c in columns)
            chosen = [column.with_nulls(self.asked.nulls) for column in read]
            return Drawn.of(session, table, chosen, self.exact, self.progress)

    def _keys(self, drawn: Drawn, documents: Sequence[Column]) -> Provisional:
        found = find_keys(drawn, documents, key_floor(drawn.size.rows), Settled())
        keyless = self.expand and not all(found.columns.values())
        if not found.drawn.sample or (
            patterns.all_match(self.asked, self.named, found) and not keyless
        ):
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
        walked = to_walk(opened, found.settled.decoded, found.settled.rounded, found.settled.deep)
        surveyed.table.open(walked, found.floor, self.asked.nulls)
        filled = [document.base for document in opened if found.columns[document]]
        filled = [name for name in filled if name != DOCUMENT]
        notes = [f"Opened the documents in {listing(filled, 12)}. --no-expand leaves them whole."]
        return replace(
            surveyed,
            documents=Documents(found.settled, self.asked),
            notes=[*(notes if filled and not self.expand else ()), *surveyed.notes],
        )

    def _survey(self, drawn: Drawn, columns: Sequence[Column]) -> SurveyedTable:
        return survey_drawn(drawn, columns, patterns.roles_for(columns, self.asked.roles))


def _filled_with_json(surveyed: SurveyedTable, texts: Sequence[Column]) -> dict[str, float]:
    """Give the share of the rows that fill it, for each of these columns that looks like JSON."""
    names = {column.name for column in texts}
    return {
        column.name: survey.present / surveyed.sample.rows
        for column, survey in surveyed.surveys.items()
        if column.name in names and candidates.looks_like_json(survey)
    }
