"""How segments of records are named and described."""

import json
from dataclasses import replace

import pytest

import sqldecomp
from sqldecomp.model import paths
from sqldecomp.model.columns import EVERY_ROW
from tests.support.records import write
from tests.support.tables import named


def split_records(*kinds, **options):
    lines = (json.dumps(kind(n)) for n in range(20) for kind in kinds)
    return sqldecomp.split(write("t.jsonl", "\n".join(lines)), segments=2, **options)


def deep(inner):
    return {"derivativeInformation": {"optionSwaptionWarrant": {"referenceInstrument": inner}}}


@pytest.mark.parametrize(
    ("one", "other", "on", "expected"),
    [
        ({"swap": {"leg": 1}}, {"swap": {"leg": 2}}, "*.leg", {"swap_leg_1", "swap_leg_2"}),
        ({"floatingLeg": {}}, {}, "*Leg#present", {"has_floating_leg", "no_floating_leg"}),
        ({"resetDates": []}, {"resetDates": [{}]}, "*#count", {"reset_dates_count_0"}),
    ],
)
@pytest.mark.parametrize("flat", [False, True])
def test_a_name_takes_the_last_steps_of_a_long_path(one, other, on, expected, flat):
    tree = split_records(lambda n: deep(one), lambda n: deep(other), include=[on], no_expand=flat)
    assert ("~" in tree.columns[0].name) == flat
    assert {leaf.name for leaf in named(tree)} >= expected


def test_presence_reads_as_has_and_lacks_and_is_said_once():
    tree = split_records(
        lambda n: {"debt": {"rate": n / 7, "terms": {"days": n / 3}}, "card": {"brand": "visa"}},
        lambda n: {"fee": n / 9},
    )
    shown = "\n".join(sqldecomp.show(tree, leaf.name) for leaf in named(tree))
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    facts = [line for line in lines if line.startswith(("constant", "has ", "lacks ", "always"))]
    assert sorted(facts) == [
        "always NULL fee",
        "constant card.brand",
        "has debt.terms",
        "lacks card, debt",
    ]


def test_a_path_in_a_json_column_is_named_without_the_column(duckdb):
    rows = [(json.dumps({"card": {"tier": n % 2}}),) for n in range(40)]
    duckdb.create("t", {"payload": "JSON"}, rows)
    tree = sqldecomp.split(duckdb.source, expand=["payload"], segments=2)
    assert {leaf.name for leaf in named(tree)} == {"card_tier_0", "card_tier_1"}


def test_the_note_on_presence_names_no_flag():
    tree = split_records(lambda n: {"id": f"a{n}", "card": {}}, lambda n: {"id": f"b{n}"})
    assert "Used by presence alone: id (identifier). --as changes that." in tree.notes


def test_the_summaries_of_identifiers_are_identifiers():
    def person(n):
        return {"phone": [5550000000 + n**5, 5560000000 + n**5], "user_id": [n**5, n**6]}

    tree = split_records(person, no_expand=True)
    assert {c.role for c in tree.columns if not c.name.endswith("#count")} == {"identifier"}


def test_a_name_that_was_cut_lies_in_its_long_first_step():
    def flat(*steps):
        name = paths.stem(steps)
        return replace(EVERY_ROW, name=name, base=name, flat=paths.read_name(name))

    inner = flat("shipping_instructions", "for_the_last_mile_carrier", "preferred_time_window")
    assert inner.flat.cut
    assert inner.lies_in(flat("shipping_instructions"))
    assert not inner.lies_in(flat("shipping"))
