"""The columns that folders such as year=2024 stand for."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from sqldecomp.ingest.finding.datafile import DataFile
from sqldecomp.model.values import NUMBERS, Type

_NULL = "__HIVE_DEFAULT_PARTITION__"
# Months, days and hours are padded so that folders sort. In zip=01067 the zero is the value's.
_PADDED = re.compile(r"[0-9]{1,2}|[1-9][0-9]*")
_DIGITS = re.compile(r"[0-9]+")


def with_partitions(files: Sequence[DataFile], known: Mapping[str, Type]) -> list[DataFile]:
    """Give each file its folders' values. `known` has the types that earlier files settled."""
    found = [_partition(file) for file in files]
    types = {name.lower(): type for name, type in known.items()}
    for name in {name for values in found for name in values}:
        type = types.get(name.lower())
        if type is not None and type not in NUMBERS:
            continue
        filled = [(values, text) for values in found if (text := values.get(name))]
        if all((_DIGITS if type else _PADDED).fullmatch(text) for _, text in filled):
            for values, text in filled:
                values[name] = str(int(text))
    return [replace(f, partition=(*v.items(),)) for f, v in zip(files, found, strict=True)]


def _partition(file: DataFile) -> dict[str, str | None]:
    above = Path(os.path.abspath(file.place)).parent
    folders = (re.fullmatch(r"(\w[\w-]*)=(.+)", name) for name in above.parts)
    return {m[1]: None if m[2] == _NULL else unquote(m[2]) for m in folders if m}
