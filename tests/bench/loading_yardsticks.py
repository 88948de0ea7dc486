"""What loading is timed against, each as a program: loading_yardsticks.py JOB SOURCE DATABASE."""

import json
import sys
from collections import Counter
from pathlib import Path
from xml.parsers import expat


def read_json(source, database, options=""):
    """Sample all rows. DuckDB leaves an object of many rare keys as a MAP of JSON texts."""
    import duckdb

    with duckdb.connect(database) as connection:
        query = f"CREATE TABLE t AS FROM read_json(?, sample_size = -1{options})"
        connection.execute(query, [source])


def read_json_typed(source, database):
    """Give each key a typed field, as load does."""
    read_json(source, database, ", map_inference_threshold = -1, field_appearance_threshold = 0")


def count_elements(source, _):
    """Count each element and attribute by its name, and the text's characters. Store nothing."""
    counts = Counter()

    def start(name, attributes):
        counts[name] += 1
        for attribute in attributes:
            counts[attribute] += 1

    def text(characters):
        counts["#text"] += len(characters)

    for path in sorted(Path(source).glob("*")) or [Path(source)]:
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = start, text
        parser.EndElementHandler = lambda name: None
        with path.open("rb") as file:
            parser.ParseFile(file)


def dlt_tables(source, database):
    """Run a pipeline with dlt's defaults, with a table for each type of event."""
    import dlt

    @dlt.resource(table_name=lambda event: event["type"])
    def events():
        with Path(source).open(encoding="utf-8") as file:
            yield from map(json.loads, file)

    destination = dlt.destinations.duckdb(database)
    dlt.pipeline("events", str(Path(database).parent / "dlt"), destination=destination).run(events)


if __name__ == "__main__":
    job, *arguments = sys.argv[1:]
    jobs = (read_json, read_json_typed, count_elements, dlt_tables)
    {each.__name__: each for each in jobs}[job](*arguments)
