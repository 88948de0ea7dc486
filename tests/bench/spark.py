"""A table on a Spark cluster of two executors: python -m tests.bench.spark"""

import argparse
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import duckdb
from pyspark.ml.clustering import KMeans
from pyspark.ml.feature import StandardScaler, StringIndexer, VectorAssembler
from pyspark.sql import functions

import sqldecomp
from sqldecomp.engines.drivers.spark import SparkDriver
from tests.bench import speed_tables, yardsticks
from tests.support import spark
from tests.support.engines import literal
from tests.support.tables import named

TWO_EXECUTORS = "local-cluster[2,1,5120]"
SETTINGS = {"spark.executor.memory": "4g", "spark.sql.shuffle.partitions": 4}


def timed(job, *arguments):
    start = time.perf_counter()
    result = job(*arguments)
    return time.perf_counter() - start, result


def split(source):
    """The tree, and each statement's SQL, seconds and fetched rows."""
    statements, run = [], SparkDriver.run

    def recorded(driver, sql):
        seconds, result = timed(run, driver, sql)
        statements.append((sql, seconds, len(result.rows)))
        return result

    with patch.object(SparkDriver, "run", recorded):
        return sqldecomp.split(source, "t"), statements


def kmeans(session, k):
    """Number the labels, scale and cluster, with MLlib's defaults and one start."""
    frame = session.table("t")
    labels = [name for name, type_ in frame.dtypes if type_ == "string"]
    numbers = [name for name in frame.columns if name not in labels]
    indexes = [f"{name}_index" for name in labels]
    frame = frame.withColumns({n: functions.col(n).cast("double") for n in numbers}).fillna(0)
    indexer = StringIndexer(inputCols=labels, outputCols=indexes, handleInvalid="keep")
    frame = indexer.fit(frame).transform(frame)
    frame = VectorAssembler(inputCols=numbers + indexes, outputCol="raw").transform(frame)
    frame = StandardScaler(inputCol="raw", outputCol="features").fit(frame).transform(frame)
    KMeans(k=k, seed=0).fit(frame.select("features"))


def measure(engine, rival):
    # This warms the JVMs and the file cache for all that follows.
    engine.fetch("SELECT MAX(HASH(*)) FROM t")
    profile, _ = timed(yardsticks.profile, engine, "t")
    ours, (tree, statements) = timed(split, engine.source)
    scans = [took for sql, took, _ in statements if "`t`" in sql and "WHERE FALSE" not in sql]
    k = len(named(tree))
    print(f"rows: {tree.rows:,}, segments: {k}")
    print(f"profile: {profile:.1f} s")
    print(f"split: {ours:.1f} s, {ours / profile:.2f} × profile")
    print(f"statements: {tree.cost.statements}, column reads: {tree.cost.column_reads}")
    print(f"scans of the table: {len(scans)}, in {sum(scans):.1f} s")
    print(f"rows fetched, all of them aggregates: {sum(s[2] for s in statements):,}", flush=True)
    if rival:
        mllib, _ = timed(kmeans, engine.session, k)
        print(f"MLlib k-means: {mllib:.1f} s, {mllib / ours:.1f} × split")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, default=10)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the DuckDB table here")
    parser.add_argument("--sparse", action="store_true", help="take 40 kinds in 150 sparse columns")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, parquet = given.keep or Path(scratch), Path(scratch, "t.parquet")
        if given.sparse:
            table = speed_tables.long_tail(folder, given.millions * 10**6)
        else:
            table = speed_tables.flights(folder, given.millions)
        with duckdb.connect(table, read_only=True) as connection:
            connection.table("t").write_parquet(str(parquet))
        with spark.running_server(spark.find_home(), TWO_EXECUTORS, SETTINGS) as engine:
            # The client's createTable would fetch every row.
            engine.run(f"CREATE TABLE t USING parquet LOCATION {literal(parquet)}")
            measure(engine, rival=not given.sparse)


if __name__ == "__main__":
    main()
