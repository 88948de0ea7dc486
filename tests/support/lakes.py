"""Delta and Iceberg tables, with the deletes that only other engines write, and local servers."""

import json
import os
import ssl
import struct
import threading
import uuid
import zlib
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import sqldecomp

KEY, SECRET, TOKEN = "AKIADUMMYKEY", "dummysecret123", "dummytoken456"


def rows(numbers, **more):
    """Rows whose `kind` is odd or even."""
    kinds = ["odd" if n % 2 else "even" for n in numbers]
    return pa.table({"n": [*numbers], "kind": kinds, **more})


def loaded(duckdb, source, columns="n", **options):
    sqldecomp.load(source, duckdb.source, "t", replace=True, **options)
    found = duckdb.fetch(f"SELECT {columns} FROM t ORDER BY n")
    return [n for (n,) in found] if columns == "n" else found


def delta_table(root, **options):
    """Write 0 to 99, and replace them with 0 to 39."""
    from deltalake import write_deltalake

    for numbers in (range(100), range(40)):
        write_deltalake(root, rows(numbers), mode="overwrite", partition_by="kind", **options)


def iceberg_table(root, **properties):
    """Do the same in Iceberg, and return the table."""
    from pyiceberg.catalog.memory import InMemoryCatalog

    location = root if "://" in root else Path(root).absolute().as_uri()
    catalog = InMemoryCatalog("test", warehouse=location, **properties)
    catalog.create_namespace("shop")
    table = catalog.create_table("shop.events", rows([0]).schema, location)
    with table.update_spec() as spec:
        spec.add_identity("kind")
    table.append(rows(range(100)))
    table.overwrite(rows(range(40)))
    return table


def commit_to_delta(root, *actions):
    log = Path(root, "_delta_log")
    log.mkdir(parents=True, exist_ok=True)
    name = f"{len([*log.glob('*.json')]):020}.json"
    (log / name).write_text("\n".join(map(json.dumps, actions)))


def deletion_vector(positions):
    """Return the size, the portable bitmap and the checksum, as both formats store them."""
    from pyroaring import BitMap64

    bitmap = struct.pack("<I", 1681511377) + BitMap64(positions).serialize()
    return struct.pack(">I", len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))


def _puffin(path, positions):
    """https://iceberg.apache.org/puffin-spec/#deletion-vector-v1-blob-type"""
    vector = deletion_vector(positions)
    blob = {"type": "deletion-vector-v1", "fields": [], "snapshot-id": -1, "sequence-number": -1}
    blob |= {"offset": 4, "length": len(vector)}
    blob["properties"] = {"referenced-data-file": path, "cardinality": str(len(positions))}
    footer = json.dumps({"blobs": [blob]}).encode()
    return b"PFA1".join([b"", vector, footer + struct.pack("<II", len(footer), 0), b""])


def commit_iceberg_deletes(table, data_file, content, deletes):
    """Add a delete file: a table of positions or of values of `n`, or a list for a vector."""
    from pyiceberg import manifest as m
    from pyiceberg.table.snapshots import Operation, Snapshot, Summary

    class DeleteManifest(m.ManifestWriterV2):
        def content(self):
            return m.ManifestContent.DELETES

        @property
        def _meta(self):
            return {**super()._meta, "content": "deletes"}

    def new(name):
        return table.io.new_output(f"{table.location()}/{name.format(uuid.uuid4())}")

    format = "puffin" if isinstance(deletes, list) else "parquet"
    with (file := new(f"data/{{}}-deletes.{format}")).create() as stream:
        if format == "puffin":
            stream.write(_puffin(data_file.file_path, deletes))
        else:
            pq.write_table(deletes, stream)
    entry = m.DataFile.from_args(
        content=m.DataFileContent[content],
        file_path=file.location,
        file_format=m.FileFormat(format),
        partition=data_file.partition,
        record_count=len(deletes),
        file_size_in_bytes=len(file),
        equality_ids=[1] if content == "EQUALITY_DELETES" else None,
    )
    parent = table.current_snapshot()
    id, number = parent.snapshot_id // 2, parent.sequence_number + 1
    with DeleteManifest(table.spec(), table.schema(), new("metadata/{}.avro"), id, "null") as added:
        status = m.ManifestEntryStatus.ADDED
        added.add(m.ManifestEntry.from_args(status=status, snapshot_id=id, data_file=entry))
    listed = new("metadata/snap-{}.avro")
    with m.write_manifest_list(2, listed, id, parent.snapshot_id, number, "null") as manifests:
        manifests.add_manifests([added.to_manifest_file(), *parent.manifests(table.io)])
    snapshot = Snapshot(
        snapshot_id=id,
        sequence_number=number,
        manifest_list=listed.location,
        summary=Summary(Operation.DELETE),
    )
    metadata = json.loads(table.metadata.model_dump_json())
    metadata["snapshots"].append(json.loads(snapshot.model_dump_json()))
    metadata["current-snapshot-id"] = metadata["refs"]["main"]["snapshot-id"] = id
    metadata["last-sequence-number"] = number
    with new("metadata/00099-{}.metadata.json").create() as stream:
        stream.write(json.dumps(metadata).encode())


def use_only(endpoint, patch):
    """Give AWS's libraries this endpoint and dummy keys, and nowhere else to look."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        patch.delenv(name)
    settings = {
        "ENDPOINT_URL": endpoint,
        "ACCESS_KEY_ID": KEY,
        "SECRET_ACCESS_KEY": SECRET,
        "SESSION_TOKEN": TOKEN,
        "REGION": "us-east-1",
        "DEFAULT_REGION": "us-east-1",
        "EC2_METADATA_DISABLED": "true",
        "CONFIG_FILE": os.devnull,
        "SHARED_CREDENTIALS_FILE": os.devnull,
        "MAX_ATTEMPTS": "1",
    }
    for name, value in settings.items():
        patch.setenv(f"AWS_{name}", value)
    patch.setenv("no_proxy", "127.0.0.1")


@contextmanager
def web_server(handler, authority=None):
    """Serve on loopback, with TLS if there is an authority to vouch for it. Yields the port."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if authority:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            authority.issue_cert("127.0.0.1").configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        thread = threading.Thread(target=server.serve_forever, args=[0.02])
        thread.start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
            thread.join()
