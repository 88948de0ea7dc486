"""The URL of data files, and the part of it that may be shown."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import unquote

from sqldecomp.errors import InputError

_SCHEME = re.compile(r"(?i)(?:(s3a?)|https?)://")


@dataclass(frozen=True)
class RemoteAddress:
    url: str = field(repr=False)
    """All of it, with any password or signature."""
    shown: str

    def __str__(self) -> str:
        return self.shown

    @property
    def on_s3(self) -> bool:
        return self.url.startswith("s3://")

    @property
    def path(self) -> PurePosixPath:
        """The host or the bucket, and the path in it. It ends as the file's own name does."""
        path = self.shown.partition("://")[2]
        if self.on_s3:
            return PurePosixPath(path)
        if path.endswith("/***"):
            name = re.split("[?#;]", self.url)[0].rpartition("/")[2]
            ending = re.search(r"(\.[a-z]\w{0,6}){0,2}$", name)
            path = f"{path.removesuffix('***')}data{ending[0] if ending else ''}"
        return PurePosixPath(unquote(path))


def address_in(text: str) -> RemoteAddress | None:
    """Parse the URL of files. Return None for any other text."""
    if not (scheme := _SCHEME.match(text)):
        return None
    rest = text[scheme.end() :]
    if not scheme[1]:
        return RemoteAddress(text, scheme[0].lower() + _without_secrets(rest))
    if not re.fullmatch(r"[\w.-]+", rest.partition("/")[0]) or re.search(r"\?[\w-]+=", rest):
        raise InputError(
            "write s3://BUCKET/PATH and no more; give keys and settings as for AWS's own tools, "
            "such as in AWS_PROFILE or AWS_ACCESS_KEY_ID"
        )
    return RemoteAddress(f"s3://{rest}", f"s3://{rest}")


def _without_secrets(rest: str) -> str:
    authority, slash, path = re.split("[?#]", rest)[0].partition("/")
    host = authority.rpartition("@")[2]
    # A password with /, ? or # in it ends the host too early, and would be taken for it.
    cut_short = "@" not in authority and re.match(r"[^/?#]*[?#][^/=]*@|[^.]*@[\w.-]+(:\d+)?/", rest)
    if cut_short or not re.fullmatch(r"([\w.-]+|\[[\w:.]+\])(:\d+)?", host):
        raise InputError(
            "the URL is malformed; write https://host/path, and any /, ? or # in a password as "
            "%2F, %3F or %23"
        )
    steps = ("***" if "=" in step else step for step in path.partition(";")[0].split("/"))
    return host + slash + "/".join(steps)
