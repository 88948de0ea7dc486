"""The `kinds` method finds the kinds that are there, and no others."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sqldecomp
from tests.support import planted
from tests.support.planted import has_own_segment, labels_of, noise_table, two_kinds
from tests.support.tables import named, sizes, split_columns


def assert_finds_every_kind(frame, kinds):
    tree = sqldecomp.split(frame)
    labels = labels_of(tree, frame)
    assert all(has_own_segment(labels, kinds == kind) for kind in set(kinds))
    assert len(named(tree)) == 6
    assert all(name.startswith("c") and name[1:].isdigit() for name in split_columns(tree))


def test_a_few_blank_rows_go_to_other_and_leave_the_rules_plain():
    rng = np.random.default_rng(0)
    measured = np.repeat([10.0, 50.0], 150)[:, None] + rng.random((300, 3))
    frame = pd.DataFrame([*measured, *[[np.nan] * 3] * 2], columns=["length", "width", "height"])
    # Left to choose, the search cuts off the blank rows with the fewest others that it may.
    for segments, most in ((None, 6), (2, 2)):
        tree = sqldecomp.split(frame, segments=segments)
        assert len(tree.segments) == 3
        assert 2 <= tree.segments[-1].rows <= most
        assert {leaf.name.partition("_")[0] for leaf in tree.segments} == {"low", "high", "other"}


def test_penguins_get_short_names_and_whole_rules(public_data, cli):
    file = public_data / "penguins.csv"
    printed = cli("split", file, "--exclude", "species", "-o", "tree.json").ok().out
    *segments, other = json.loads(Path("tree.json").read_bytes())["segments"]
    # The two blank rows and three others are no segment.
    assert min(segment["rows"] for segment in segments) > 50 > other["rows"] == 5
    assert not any(segment["name"].startswith("mostly") for segment in segments)
    table = printed.partition("Homogeneity")[0]
    assert "and (sex = 'female' or NULL)" in table
    assert not {"+", "…"} & {*table}
    cli("check", "tree.json", file).ok()


def test_planted_kinds_beside_noise_and_timestamps():
    assert_finds_every_kind(*planted.planted(0, noise=4, timestamps=True))


@pytest.mark.slow
@pytest.mark.parametrize("reading", planted.READINGS)
def test_planted_kinds_among_a_hundred_noise_columns(reading):
    assert_finds_every_kind(*planted.planted(1, reading, noise=100))


def test_a_small_kind_is_not_lost_beside_large_differences():
    """Three columns set 2% of the rows apart, while twelve tell three large kinds apart."""
    kinds = np.repeat([0, 1, 2, 3], [400, 300, 280, 20])
    large = np.minimum(kinds, 2)
    filled = [large == i % 3 for i in range(12)] + [(kinds == 0) | (kinds == 3)] * 3
    frame = pd.DataFrame({f"c{i}": np.where(f, 1.0, np.nan) for i, f in enumerate(filled)})
    assert sizes(sqldecomp.split(frame)) == [20, 280, 300, 400]


@pytest.mark.parametrize(
    ("rows", "share", "noise"), [(20, 0.5, 0), (40, 0.5, 8), (600, 0.5, 4), (2000, 0.03, 4)]
)
def test_three_filled_columns_make_exactly_two_kinds(rows, share, noise):
    frame, filled = two_kinds(0, rows, share, noise)
    tree = sqldecomp.split(frame)
    assert sizes(tree) == sorted([filled.sum(), rows - filled.sum()])
    assert not any("Counted once" in note for note in tree.notes)


@pytest.mark.parametrize(("seed", "rows"), list(enumerate([50, 50, 120, 400, 400, 3000])))
def test_noise_is_one_segment_even_with_a_duplicate(seed, rows):
    tree = sqldecomp.split(noise_table(seed, rows, duplicate=True))
    assert len(tree.segments) == 1
    assert any("No kinds found" in note for note in tree.notes)


@pytest.mark.slow
def test_wide_noise_is_one_segment():
    flags = np.random.default_rng(0).random((100, 120)) < 0.5
    assert len(sqldecomp.split(pd.DataFrame(flags).add_prefix("n")).segments) == 1


@pytest.mark.parametrize(
    "copy",
    [
        lambda frame: frame.n0.map(lambda code: f"name of {code}"),
        lambda frame: frame.n1 * 1.8 + 32,
        lambda frame: -frame.n4,
        lambda frame: ~frame.n2,
        lambda frame: frame.n5.notna(),
    ],
    ids=["code and name", "other unit", "reversed", "negated flag", "presence flag"],
)
@pytest.mark.slow
def test_a_copy_invents_no_kinds(copy):
    frame = noise_table(0, 500, 6)
    tree = sqldecomp.split(frame.assign(copy=copy(frame)))
    assert len(tree.segments) == 1
    assert any(note.startswith("Counted once: copy repeats n") for note in tree.notes)


def test_kinds_that_differ_only_in_how_near_their_numbers_are():
    rng = np.random.default_rng(0)
    kinds = np.repeat([0, 1, 2], [150, 100, 50])
    centres = np.array([[0, 0, 20], [10, 20, 0], [20, 10, 10]])
    frame = pd.DataFrame(rng.normal(centres[kinds]), columns=["x", "y", "z"])
    assert sizes(sqldecomp.split(frame)) == [50, 100, 150]


def test_a_faint_link_among_many_rows_makes_no_segments():
    x, noise = np.random.default_rng(0).normal(size=(2, 10_000))
    assert len(sqldecomp.split(pd.DataFrame({"x": x, "y": noise + x / 10})).segments) == 1


def test_columns_that_agree_in_their_few_shared_rows_are_no_copies():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((200, 8))).where(rng.random((200, 8)) < 0.12).add_prefix("x")
    assert not any("Counted once" in note for note in sqldecomp.split(frame).notes)


def test_a_few_related_columns_are_found_beside_many():
    rng = np.random.default_rng(0)
    sides = np.array([*product((False, True), repeat=2)]).repeat(75, axis=0)
    flags = sides.repeat([50, 15], axis=1) ^ (rng.random((300, 65)) < 0.06)
    tree = sqldecomp.split(pd.DataFrame(flags).add_prefix("f"))
    assert sizes(tree)[-4:] == pytest.approx([75] * 4, abs=10)


def test_many_clear_groups_all_matter():
    rng = np.random.default_rng(0)
    corners = np.array(list(product((0, 10), repeat=3))).repeat(2, axis=1)
    frame = pd.DataFrame(rng.normal(corners.repeat(50, axis=0))).add_prefix("x")
    assert sizes(sqldecomp.split(frame)) == pytest.approx([50] * 8, abs=2)


def test_weak_first_cuts_lead_to_many_small_groups():
    kinds = {"ab": 45, "c": 38, "de": 32, "f": 32, "gh": 30}
    kinds |= {"ij": 30, "k": 26, "lm": 26, "n": 25, "op": 16}
    tree = sqldecomp.split(planted.lettered(kinds, "wxyz"), structure_weight=0.99)  # by values
    assert sizes(tree) == sorted(kinds.values())


def test_a_column_alone_is_cut_by_its_own_scatter():
    frame = pd.DataFrame({"x": np.arange(400) / 8})
    assert len(sqldecomp.split(frame).segments) == 1
    assert sizes(sqldecomp.split(frame, segments=2)) == pytest.approx([200, 200], abs=10)


@pytest.fixture
def rivals():
    """Two independent structures: `p…` are present together, and `v…` agree in value."""
    rng = np.random.default_rng(0)
    present, high = rng.random((2, 400)) < 0.5
    columns = {f"p{i}": np.where(present, 1.0, np.nan) for i in range(3)}
    return pd.DataFrame(columns | {f"v{i}": rng.normal(high * 4.0) for i in range(3)})


@pytest.mark.parametrize(
    ("options", "winner"),
    [
        ({"structure_weight": 0}, "v"),
        ({"structure_weight": 5}, "p"),
        ({"structure_weight": {"*": 5, "p*": 0.1}}, "v"),
        ({"weights": {"p*": 5}}, "p"),
        ({"weights": {"v*": 5}}, "v"),
        ({"weights": {"v*": 5}, "split_on": ["p2"]}, "p2"),
    ],
)
@pytest.mark.slow
def test_weights_steer_the_split(rivals, options, winner):
    [column] = split_columns(sqldecomp.split(rivals, segments=2, **options))
    assert column.startswith(winner)


@pytest.mark.slow
def test_weights_on_the_command_line(rivals, cli):
    rivals.to_csv("t.csv", index=False)

    def columns(*options):
        cli("split", "t.csv", "-o", "tree.json", *options).ok()
        return {name[0] for name in split_columns(sqldecomp.Tree.open("tree.json"))}

    assert columns() == {"p"}  # Kinds of shapes are the answer, unless values are favoured.
    assert columns("--weight", "v*=1.5") == {"p", "v"}
    assert columns("--structure-weight", "0") == {"v"}
    assert columns("--structure-weight", "p?=1", "--structure-weight", "0") == {"p"}
    assert columns("--weight", "v*=0") == {"p"}
    assert columns("--weight", "*=0") == set()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--weight", "v0=-1"], ["--weight", "from 0"]),
        (["--weight", "v0=nan"], ["--weight"]),
        (["--weight", "2"], ["COL="]),
        (["--weight", "w0=2"], ["w0"]),
        (["--structure-weight", "much"], ["--structure-weight"]),
        (["--weight", "v0=2", "--method", "homogeneity"], ["kinds"]),
        (["--split-on", "w0"], ["w0"]),
        (["--exact", "--estimate"], ["--exact", "--estimate"]),
    ],
)
def test_bad_options(rivals, cli, options, words):
    rivals.to_csv("t.csv", index=False)
    cli("split", "t.csv", *options).assert_error(2, *words)


def test_correlated_numbers_are_a_gradient():
    rng = np.random.default_rng(0)
    size = rng.normal(size=1500)
    frame = pd.DataFrame({name: np.exp(size + rng.normal(0, 0.4, 1500)) for name in "abcd"})
    tree = sqldecomp.split(frame)
    assert len(named(tree)) == 4
    assert any("gradient" in note for note in tree.notes)


def test_groups_on_a_line_are_no_gradient():
    rng = np.random.default_rng(0)
    centres = np.repeat([0, 10, 20, 30], 150)
    tree = sqldecomp.split(pd.DataFrame({name: rng.normal(centres) for name in "abc"}))
    assert sizes(tree) == [150] * 4
    assert not any("gradient" in note for note in tree.notes)


def test_a_rule_says_only_what_was_seen():
    frame = pd.DataFrame(
        {"x": [1.0, 2, 3, 4] * 10 + [11, 12, 13, None] * 10, "colour": ["red"] * 40 + ["blue"] * 40}
    )
    frame["y"] = np.random.default_rng(0).normal(np.repeat([0, 9], 40))

    def rules(column):
        tree = sqldecomp.split(frame, segments=2, split_on=column, weights={"y": 2})
        return {leaf.where for leaf in tree.segments}

    assert rules("x") == {'"x" <= 7', '("x" > 7 OR "x" IS NULL)', "FALSE"}
    assert rules("colour") >= {"\"colour\" = 'red'", "\"colour\" = 'blue'"}


def test_a_segment_joins_leaves_where_no_one_column_tells_the_kinds():
    rng = np.random.default_rng(0)
    kinds = rng.integers(0, 2, 1500)
    frame = pd.DataFrame({f"v{i}": rng.normal(kinds * 1.6) for i in range(8)})
    tree = sqldecomp.split(frame, segments=2)
    agreement = (labels_of(tree, frame) == kinds).mean()
    assert max(agreement, 1 - agreement) > 0.86  # One threshold gets 79% right.
    assert len(named(tree)) == 2


def test_an_id_is_in_no_rule():
    rng = np.random.default_rng(0)
    patient = rng.integers(0, 8, 800)
    frame = pd.DataFrame(
        {"patient_id": patient, "a": rng.normal(patient % 2 * 5), "b": rng.normal(patient % 2 * 5)}
    )
    assert split_columns(sqldecomp.split(frame, segments=6)) <= {"a", "b"}
