"""Surveying a saved tree's columns today, with the columns and JSON keys that it lacks."""

from collections.abc import Sequence
from dataclasses import replace

from sqldecomp.counting.keys import candidates
from sqldecomp.counting.keys.final import Documents, new_keys, saved_maps
from sqldecomp.counting.keys.provisional import find_keys
from sqldecomp.counting.keys.strings import decoded_by
from sqldecomp.counting.surveyed import SurveyedTable
from sqldecomp.documents.addresses import Address
from sqldecomp.documents.columns import whole_document
from sqldecomp.documents.elements import Settled
from sqldecomp.engines.dynamic_types import with_stored_types
from sqldecomp.maintain.finding import Finding
from sqldecomp.maintain.news.strings import may_decode, string_findings, with_strings_decoded
from sqldecomp.maintain.recount import Resurvey
from sqldecomp.maintain.reopening import Reopened
from sqldecomp.model.columns import Column


def survey_with_news(
    opened: Reopened, *, change_rules: bool
) -> tuple[Reopened, SurveyedTable, list[Finding]]:
    """Add the columns, and the sample's keys, that `split` would use, given the saved options.

    With `change_rules`, the saved tree that is returned also reads the JSON inside strings.
    """
    saved, resurvey = opened.saved, Resurvey(opened)
    wanted = [
        c for c in resurvey.asked.applied(opened.table.columns) if c.name not in saved.set_aside
    ]
    documents = [*resurvey.documents, *map(whole_document, _new_documents(opened, wanted))]
    by_name = {column.name: column for column in wanted}
    fresh = [
        by_name.get(column.name, column)
        for column in opened.table.columns
        if column.name in opened.lost or column.name in by_name.keys() - {*saved.source.columns}
        if all(column.name != document.base for document in documents)
    ]
    added = with_stored_types(opened.session, opened.table.relation, fresh)
    added = [column.with_nulls(resurvey.asked.nulls) for column in added]
    drawn = resurvey.drawn([*added, *documents])
    if not documents:
        return opened, resurvey.surveyed(drawn), []
    before, refused = decoded_by(saved.columns), set[Address]()

    def allowed(address: Address) -> bool:
        if not may_decode(saved, address, change_rules=change_rules):
            refused.add(address)
        return address not in refused

    settled = Settled(maps_elsewhere=saved_maps(saved.columns), decoded=before)
    found = find_keys(drawn, documents, resurvey.key_floor(drawn), settled, allowed)
    opened = with_strings_decoded(opened, found.settled.decoded)
    now = {column.name: column for column in opened.saved.columns}
    gone = {column.name for column in saved.columns} - now.keys()
    kept = [
        replace(c, decodes=now.get(c.name, c).decodes) for c in drawn.columns if c.name not in gone
    ]
    keys = resurvey.asked.applied([column for own in found.columns.values() for column in own])
    keys = [replace(key, in_document=True) for key in new_keys(opened.saved.columns, keys)]
    drawn, known = replace(found.drawn, columns=kept), Documents(found.settled, resurvey.asked)
    surveyed = Resurvey(opened).surveyed(drawn, keys, known)
    newly = decoded_by([*opened.saved.columns, *keys]) - before
    return opened, surveyed, [*string_findings(newly, refused)]


def _new_documents(opened: Reopened, wanted: Sequence[Column]) -> list[Column]:
    """List the columns that the table has gained, and whose type is that of documents."""
    saved = opened.saved
    if saved.options.get("expand") or saved.options.get("no_expand"):
        return []
    gained = {column.name for column in wanted} - {*saved.source.columns}
    return [
        column
        for column in candidates.possible(opened.table)
        if column.name in gained and candidates.is_declared(column, opened.session.dialect)
    ]
