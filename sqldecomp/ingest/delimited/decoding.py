"""A data file's bytes as text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqldecomp.errors import InputError
from sqldecomp.ingest.records.files import opened

UTF8 = "utf-8-sig"
_CHUNK = 1 << 20
# Given more to choose from, the detector takes a few accents for Hebrew or Greek.
_DETECTED = ("cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_BINARY = {
    b"\x1f\x8b": "is packed with gzip; add .gz to its name",
    b"\x28\xb5\x2f\xfd": "is packed with Zstandard; add .zst to its name",
    b"PK\x03\x04": "is a workbook or a zip archive; save it as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "is a workbook; save it as CSV",
    b"PAR1\x15": "is a Parquet file; end its name with .parquet",
}


def refuse_binary(path: Path) -> None:
    """Almost any bytes are valid UTF-16, so these would be read as a table of nonsense."""
    with opened(path) as file:
        start = file.read(max(map(len, _BINARY)))
    for signature, cause in _BINARY.items():
        if start.startswith(signature):
            raise InputError(f"can't read {path}: it {cause}")


def beyond_utf8(path: Path) -> bytes | None:
    """A piece of the file that shows it not to be UTF-8, if there is one."""
    accents = False
    with opened(path) as file:
        while chunk := file.read(_CHUNK) + file.readline():
            if b"\0" in chunk[:4] and file.tell() == len(chunk):
                return chunk  # UTF-16 without a BOM can be valid UTF-8.
            try:
                accents |= not chunk.decode().isascii()
            except UnicodeDecodeError as error:
                start = chunk.rfind(b"\n", 0, error.start) + 1
                if accents or not chunk[:start].isascii():
                    raise _undecodable(path, UTF8) from None
                return chunk[start:]
    return None


def detect(piece: bytes) -> str:
    import chardet

    return chardet.detect(piece, include_encodings=_DETECTED)["encoding"] or UTF8


@contextmanager
def lines(path: Path, encoding: str) -> Iterator[Iterator[str]]:
    """The lines with their ends as they are, and without a BOM."""
    try:
        with opened(path) as file, io.TextIOWrapper(file, encoding, newline="") as text:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
    except UnicodeError:
        raise _undecodable(path, encoding) from None


def _undecodable(path: Path, encoding: str) -> InputError:
    place = "it"
    with opened(path) as file:
        try:
            for number, line in enumerate(io.TextIOWrapper(file, encoding, "replace"), 1):
                if "\ufffd" in line:
                    place = f"line {number}"
                    break
        except UnicodeError:
            pass
    return InputError(
        f"can't read {path}: {place} is not valid {encoding.removesuffix('-sig')}; "
        "pass --encoding, or save the file as UTF-8"
    )
