"""One data file, on disk or in an archive, and its unpacked bytes."""

import bz2
import gzip
import io
import lzma
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from sqldecomp.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CODECS: Mapping[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
}
_DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)


class Piece(NamedTuple):
    """A few megabytes of a file, and what must stand around them so that they can be read."""

    start: int
    size: int
    before: bytes = b""
    after: bytes = b""
    reopened: int = 0
    """How many XML elements start in `before`."""


@dataclass(frozen=True)
class DataFile:
    path: Path
    format: str = ""
    """One of `read_options.FORMATS`, once it is known."""
    member: str | None = None
    """Its name inside the zip archive at `path`."""
    partition: tuple[tuple[str, str | None], ...] = ()
    """The columns that folders such as year=2024 stand for."""
    origin: str | None = None
    """What the user calls it, if `path` is a copy of ours."""
    piece: Piece | None = None
    """The part of the file that it stands for, if not all."""

    def __str__(self) -> str:
        return self.origin or str(self.place)

    @property
    def place(self) -> Path:
        """Its path, with an archive taken for a folder."""
        return self.path / self.member.lstrip("/") if self.member else self.path

    @property
    def name(self) -> str:
        return PurePath(str(self)).name

    @property
    def packed(self) -> bool:
        return self.member is not None or self.path.suffix.lower() in CODECS


@contextmanager
def opened(file: DataFile) -> Iterator[IO[bytes]]:
    """Open the file, through its archive and its compression."""
    with reading(file), ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(file.path.open("rb"))
        if piece := file.piece:
            stream.seek(piece.start)
            stream = io.BytesIO(piece.before + stream.read(piece.size) + piece.after)
        if file.member is not None:
            archive = stack.enter_context(zipfile.ZipFile(stream))
            try:
                stream = stack.enter_context(archive.open(file.member))
            except RuntimeError:
                raise InputError(
                    f"can't read {file}: it has a password, or a rare compression; unpack it"
                ) from None
        if codec := CODECS.get(file.place.suffix.lower()):
            stream = stack.enter_context(codec(stream))
        yield stream


@contextmanager
def reading(file: object) -> Iterator[None]:
    """Turn the errors of a damaged or forbidden file into ours."""
    try:
        yield
    except _DAMAGED as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"can't read {file}: {cause}; check the file") from None


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="sqldecomp-") as folder:
        yield Path(folder).resolve()


def unpacked(file: DataFile, copy: Path) -> DataFile:
    """Return the file as plain bytes on disk, for a reader that opens it by its path."""
    if not file.packed:
        return file
    with copy.open("wb") as output:
        output.writelines(_blocks(file))
    return DataFile(copy, file.format, partition=file.partition, origin=str(file))


def _blocks(file: DataFile) -> Iterator[bytes]:
    # A generator, so that a failure to write the copy is not blamed on the file.
    with opened(file) as stream:
        while block := stream.read(1 << 20):
            yield block
