"""A data file's bytes as text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import filterfalse

from sqldecomp.errors import InputError
from sqldecomp.ingest.finding.datafile import DataFile, opened

UTF8 = "utf-8-sig"
_UTF8_NAMES = (None, "utf-8", "UTF-8-SIG")
# Given more to choose from, the detector takes a few accents for Hebrew or Greek.
_DETECTED = ("utf-8", UTF8, "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_BINARY = {
    b"\x1f\x8b": "is packed with gzip; add .gz to its name",
    b"\x28\xb5\x2f\xfd": "is packed with Zstandard; add .zst to its name",
    b"BZh91AY&SY": "is packed with bzip2; add .bz2 to its name",
    b"\xfd7zXZ": "is packed with xz; add .xz to its name",
    b"PK\x03\x04": "is a workbook or a zip archive; end its name with .xlsx or .zip",
    b"\xd0\xcf\x11\xe0": "is a workbook; pass --format excel",
    b"PAR1\x15": "is a Parquet file; pass --format parquet",
}


def detect(path: DataFile) -> str:
    """Name the encoding, from the first line that is not plain ASCII."""
    with opened(path) as file:
        start = file.read(4096)
        # Almost any bytes are valid in some encoding, so these would give a table of nonsense.
        for signature, cause in _BINARY.items():
            if start.startswith(signature):
                raise InputError(f"can't read {path}: it {cause}")
        file.seek(0)
        sample = start if b"\0" in start[:4] else next(filterfalse(bytes.isascii, file), None)
    if not sample:
        return UTF8
    import chardet

    found = chardet.detect(sample, include_encodings=_DETECTED, max_bytes=len(sample))
    return UTF8 if found["encoding"] in _UTF8_NAMES else str(found["encoding"])


@contextmanager
def lines(path: DataFile, encoding: str) -> Iterator[Iterator[str]]:
    """Read the lines with their ends as they are, and without a BOM."""
    try:
        with opened(path) as file, io.TextIOWrapper(file, encoding, newline="") as text:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
    except UnicodeError:
        raise _undecodable(path, encoding) from None


def _undecodable(path: DataFile, encoding: str) -> InputError:
    place = "it"
    with opened(path) as file, suppress(UnicodeError):
        numbered = enumerate(io.TextIOWrapper(file, encoding, "replace"), 1)
        place = next((f"line {number}" for number, line in numbered if "\ufffd" in line), place)
    return InputError(
        f"can't read {path}: {place} is not valid {encoding.removesuffix('-sig')}; "
        "pass --encoding, or save the file as UTF-8"
    )
