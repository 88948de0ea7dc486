"""A Delta or Iceberg table gives its current rows, however the path leads to it."""

import datetime
import gzip
import json
import re
import shutil
import uuid
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sqldecomp
from sqldecomp.sources.opening import opened
from tests.support import lakes
from tests.support.lakes import delta_table, iceberg_table, loaded, rows
from tests.support.records import write

pytestmark = pytest.mark.xdist_group("lakes")  # The libraries take seconds to load.
CURRENT = [*range(40)]
WRITERS = {"Delta": delta_table, "Iceberg": iceberg_table}


@pytest.fixture(params=WRITERS)
def format(request):
    """The format of the table that is in lake/events."""
    WRITERS[request.param]("lake/events")
    return request.param


@pytest.mark.slow
def test_no_path_counts_removed_files(format, duckdb):
    Path("link").symlink_to("lake/events")
    for source in ("lake/events", "lake", "lake/ev*", "lake/**/*.parquet", "link/**/*.parquet"):
        assert loaded(duckdb, source) == CURRENT
    [odd] = Path("lake").rglob("kind=odd")
    for source in (odd, f"{odd}/*.parquet"):
        assert loaded(duckdb, source, "n, kind") == [(n, "odd") for n in CURRENT[1::2]]
    pq.write_table(rows([7]), write("lake/events/kind=gone/part-0.parquet", ""))
    with pytest.raises(sqldecomp.InputError, match=f"no current file of the {format} table"):
        loaded(duckdb, "lake/events/kind=gone")
    write("lake/loose.csv", "n\n1\n")
    with pytest.raises(sqldecomp.InputError, match=r"beside .*loose\.csv"):
        loaded(duckdb, "lake")


@pytest.mark.slow
def test_commands_take_a_table(format, cli):
    result = cli("split", "lake/events", "--by", "kind", "-o", "tree.json", "--json")
    assert result.json()["rows"] == 40
    assert f"{format} table" in result.err
    assert "lake" not in Path("tree.json").read_text()
    cli("check", "tree.json", "lake/events").ok()
    assert cli("load", "lake/events", "a.duckdb", "--json").json() == {
        "table": "events",
        "rows": 40,
    }


def test_a_run_outlasts_the_table(format):
    with opened("lake/events", None, {}) as (data, table):
        shutil.rmtree("lake")
        assert len(data.session.fetch(table.relation.select(["n"]))) == 40


def test_a_moved_table_is_read_where_it_is_and_a_damaged_one_is_refused(format, duckdb, cli):
    Path("lake").rename("moved here")
    assert loaded(duckdb, "moved here/events") == CURRENT
    for file in Path().rglob("kind=odd/*.parquet"):
        file.unlink()
    cli("profile", "moved here/events").assert_error(2, f"the {format} table", ".parquet")


def test_delta_columns_and_partitions_keep_their_types(duckdb):
    from deltalake import DeltaTable, write_deltalake

    day, at = datetime.date(2024, 1, 31), datetime.datetime(2024, 1, 31, 12, 0, 0, 5)
    parts = {"Zip Code": ["01/0 6%'", None], "day": [day, day], "hour": [1, 2], "at": [at, at]}
    parts |= {"flag": [True, False], "zoned": [at.replace(tzinfo=datetime.UTC)] * 2}
    write_deltalake("t", rows([1, 2], **parts), partition_by=[*parts])
    later = rows([3], price=[Decimal("1.50")], tags=[["a"]], **{k: v[1:] for k, v in parts.items()})
    write_deltalake("t", later, mode="append", schema_mode="merge")
    DeltaTable("t").create_checkpoint()
    columns = 'n, "Zip Code", day, hour, "at", price, tags'
    expected = [
        (1, "01/0 6%'", day, 1, at, None, None),
        (2, None, day, 2, at, None, None),
        (3, None, day, 2, at, Decimal("1.50"), ["a"]),
    ]
    assert loaded(duckdb, "t", columns) == expected
    assert loaded(duckdb, "t/*/*/hour=1", columns) == expected[:1]
    assert loaded(duckdb, "t/*/*/hour=2", columns) == expected[1:]
    DeltaTable("t").delete()
    assert loaded(duckdb, "t", columns) == []


def test_delta_deletion_vectors_and_renamed_columns(duckdb, cli):
    mapping = {"delta.columnMapping.id": 1, "delta.columnMapping.physicalName": "col-1"}
    field = {"name": "n", "type": "long", "nullable": True, "metadata": mapping}
    features = ["deletionVectors", "columnMapping"]
    protocol = {"minReaderVersion": 3, "minWriterVersion": 7}
    protocol |= {"readerFeatures": features, "writerFeatures": features}
    described = {
        "id": str(uuid.UUID(int=1)),
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps({"type": "struct", "fields": [field]}),
        "partitionColumns": [],
        "configuration": {"delta.columnMapping.mode": "name"},
    }
    lakes.commit_to_delta("t", {"protocol": protocol}, {"metaData": described})
    # Enough rows for several batches and row groups.
    gone, files = [0, 3, 8192, 19_999], []
    for name, numbers in (("a.parquet", range(20_000)), ("b.parquet", [-1])):
        pq.write_table(pa.table({"col-1": numbers}), f"t/{name}", row_group_size=3000)
        file = {"path": name, "size": Path("t", name).stat().st_size, "partitionValues": {}}
        stats = json.dumps({"numRecords": len(numbers)})
        files.append(file | {"modificationTime": 0, "dataChange": True, "stats": stats})
    lakes.commit_to_delta("t", *({"add": file} for file in files))
    stored = lakes.deletion_vector(gone)
    write(f"t/deletion_vector_{uuid.UUID(int=0)}.bin", b"\1" + stored)
    vector = {"storageType": "u", "pathOrInlineDv": "0" * 20, "offset": 1}
    vector |= {"sizeInBytes": len(stored) - 8, "cardinality": len(gone)}
    lakes.commit_to_delta("t", {"remove": files[0]}, {"add": files[0] | {"deletionVector": vector}})
    for source in ("t", "t/*.parquet"):
        assert loaded(duckdb, source) == [n for n in range(-1, 20_000) if n not in gone]
    cli("profile", "t/a*.parquet").assert_error(2, "only some files", "--where")
    features.append("notYetInvented")
    lakes.commit_to_delta("t", {"protocol": protocol})
    cli("profile", "t").assert_error(2, "Delta", "notYetInvented")


def test_iceberg_columns_are_followed_by_their_ids(duckdb):
    from pyiceberg.types import DoubleType, FloatType, StringType, UUIDType

    table = iceberg_table("t")
    table.update_schema().add_column("old", StringType()).add_column("x", FloatType()).commit()
    table.append(rows([40], old=["dropped"], x=pa.array([0.5], pa.float32())))
    earlier = table.metadata_location.removeprefix("file://")
    table.update_schema().delete_column("old").update_column("x", DoubleType()).commit()
    table.update_schema().rename_column("x", "y").add_column("old", UUIDType()).commit()
    table.update_spec().remove_field("kind").commit()
    id = uuid.UUID(int=5)
    table.append(rows([41], y=[0.1], old=pa.array([id.bytes], pa.uuid())))
    assert loaded(duckdb, "t", "*")[39:] == [
        (39, "odd", None, None),
        (40, "even", 0.5, None),
        (41, "odd", 0.1, id),
    ]
    assert loaded(duckdb, earlier, "*")[40:] == [(40, "even", "dropped", 0.5)]
    assert sqldecomp.load(earlier, "other.duckdb").table == "t"


def test_iceberg_position_deletes_are_applied_and_equality_deletes_refused(duckdb, cli):
    table = iceberg_table("t")
    [odd] = [task.file for task in table.scan("kind = 'odd'").plan_files()]
    positions = pa.table({"file_path": [odd.file_path] * 2, "pos": [0, 2]})
    lakes.commit_iceberg_deletes(table, odd, "POSITION_DELETES", positions)
    for source in ("t", "t/data/*/*.parquet", shutil.copytree("t", "copy")):
        assert loaded(duckdb, source) == [n for n in CURRENT if n not in (1, 5)]
    [first] = Path("t/metadata").glob("00099-*")
    lakes.commit_iceberg_deletes(table, odd, "EQUALITY_DELETES", pa.table({"n": [7]}))
    cli("profile", "t").assert_error(2, "only its catalog knows")
    first.unlink()
    cli("profile", "t").assert_error(2, "Iceberg", "equality deletes")


def test_iceberg_deletion_vectors_are_applied(duckdb):
    table = iceberg_table("t")
    [odd] = [task.file for task in table.scan("kind = 'odd'").plan_files()]
    lakes.commit_iceberg_deletes(table, odd, "POSITION_DELETES", [0, 19])
    assert loaded(duckdb, "t") == [n for n in CURRENT if n not in (1, 39)]


def test_an_iceberg_table_that_was_made_anew_is_not_taken_for_the_dropped_one(cli):
    iceberg_table("t").append(rows([99]))
    current = iceberg_table("t").metadata_location.removeprefix("file://")
    cli("profile", "t").assert_error(2, "only its catalog knows", ".metadata.json")
    assert sqldecomp.load(current, "a.duckdb").rows == 40


@pytest.mark.parametrize(
    "name",
    [
        "v{n}-{id}.metadata.json",
        "v{n}.metadata.json.gz",
        "v{n}.gz.metadata.json",
        "v{n}-{id}.gzip.metadata.json",
        "{id}.metadata.json",
    ],
)
@pytest.mark.slow
def test_iceberg_metadata_of_any_name(duckdb, name):
    iceberg_table("t")
    versions = sorted(Path("t/metadata").glob("*.metadata.json"))
    # From 8 on, so that the order of the numbers is not that of the names.
    new = {v.name: name.format(n=n, id=uuid.UUID(int=99 - n)) for n, v in enumerate(versions, 8)}
    for version in versions:
        text = re.sub("|".join(new), lambda old: new[old[0]], version.read_text()).encode()
        write(f"t/metadata/{new[version.name]}", gzip.compress(text) if ".gz" in name else text)
        version.unlink()
    for stray in (".v99.metadata.json.crc", "v99.metadata.json.tmp"):
        write(f"t/metadata/{stray}", "junk")
    if "{n}" in name:
        write("t/metadata/12345678-0000-0000-0000-000000000000.metadata.json", "uncommitted")
    for source in ("t", "t/data/**/*.parquet", f"t/metadata/{new[versions[-1].name]}"):
        assert loaded(duckdb, source) == CURRENT


def test_tables_that_are_not_read_are_not_taken_for_their_files(cli):
    pq.write_table(rows([1]), write("hudi/day=1/a.parquet", ""))
    write("hudi/.hoodie/hoodie.properties", "hoodie.table.name=t")
    for source in ("hudi", "hudi/*/*.parquet"):
        cli("profile", source).assert_error(2, "Hudi")
    delta_table("t")
    cli("profile", shutil.make_archive("t", "zip", "t")).assert_error(2, "Delta", "unpacked")
    iceberg_table("i")
    cli("profile", shutil.make_archive("i", "zip", "i")).assert_error(2, "Iceberg", "unpacked")
