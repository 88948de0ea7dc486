"""The options in the settings file, and --save."""

from pathlib import Path

import pytest

import sqldecomp
from sqldecomp.errors import InputError
from sqldecomp.publish.models.options import Request
from tests.publish.settings import shop
from tests.publish.settings.shop import settle
from tests.support.dbt import make_project, snapshot


def saved(text, **given):
    settle(text)
    Request.of("tree.json", None, True, **given).save()
    return Path("tree.yml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# Ours", "# Ours\ndbt:\n  prefix: 'on'\n  unique_key: [a, b c]\n"),
        (
            "dbt:  # Soon\ncheck: {ignore: [{until: 2027-03-01}]}\n",
            "dbt:  # Soon\n  prefix: 'on'\n  unique_key: [a, b c]\n"
            "check: {ignore: [{until: 2027-03-01}]}\n",
        ),
        (
            "dbt:\n    unique_key:\n    - x  # Why\n    narrow: yes # é\n\n# Next\nstrip: [a_]\n",
            "dbt:\n    unique_key: [a, b c]  # Why\n    narrow: yes # é\n    prefix: 'on'\n"
            "\n# Next\nstrip: [a_]\n",
        ),
        ("dbt: {prefix: x}  # Why\n", "dbt: {prefix: 'on', unique_key: [a, b c]}  # Why\n"),
        ("{}", "{dbt: {prefix: 'on', unique_key: [a, b c]}}"),
    ],
)
def test_saving_changes_only_the_options(before, after):
    assert saved(before, prefix="on", unique_key=["a", "b c"]) == after
    assert saved(after, prefix="on") == after


def test_a_layout_that_cant_be_edited_is_left_alone():
    text = "dbt: {prefix: &name a, ref: *name}\n"
    with pytest.raises(InputError, match="add prefix: b to dbt yourself"):
        saved(text, prefix="b")
    assert Path("tree.yml").read_text() == text


def test_the_command_line_wins():
    settle("dbt: {prefix: a, source: raw.events, children: true, lookback: 5, unique_key: id}")
    options = Request.of("tree.json", None, prefix="b", ref="m", narrow=False).options
    assert (options.prefix, options.source, options.ref) == ("b", None, "m")
    assert (options.is_narrow, options.lookback, options.unique_key) == (False, "5", ("id",))


@pytest.mark.slow
def test_next_month_needs_no_options(duckdb, cli):
    shop.create(duckdb)
    make_project({"raw": ["events"]})
    options = ["--prefix", "stg__", "--children", "--materialized", "incremental"]
    options += ["--loaded-at", "loaded_at", "--unique-key", "id"]
    assert cli("dbt", "tree.json", ".", *options).code == 0
    assert not Path("tree.yml").exists()
    assert cli("dbt", "tree.json", ".", *options, "--save").code == 0
    before = snapshot()
    assert cli("dbt", "tree.json", ".").code == 0
    assert snapshot() == before
    assert "removed" in cli("dbt", "tree.json", ".", "--no-children").out
    assert Path("tree.yml").read_bytes() == before[Path("tree.yml")]


def test_a_keyword_of_another_command_is_refused():
    with pytest.raises(InputError, match="no option 'materialized'"):
        sqldecomp.sql("tree.json", materialized="table")
    with pytest.raises(InputError, match="no option 'ref'"):
        sqldecomp.views("tree.json", "shop.duckdb", ref="events")
    with pytest.raises(InputError, match="no option 'narow'; did you mean 'narrow'"):
        sqldecomp.dbt("tree.json", ".", narow=True)
