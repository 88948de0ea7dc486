"""A bucket of S3, or of a server like it, reached with the settings of AWS's own tools."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from fnmatch import fnmatchcase
from itertools import compress
from pathlib import Path, PurePosixPath
from typing import Any

import boto3
import botocore
from boto3.s3.transfer import TransferConfig, create_transfer_manager
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from s3transfer.exceptions import RetriesExceededError, S3DownloadFailedError

from sqldecomp.errors import DatabaseError, InputError, redact
from sqldecomp.ingest.finding import names
from sqldecomp.ingest.lakes.tables import S3Access
from sqldecomp.ingest.remote.address import RemoteAddress
from sqldecomp.ingest.remote.packing import pack_as_named


class Bucket:
    """The objects around an address. Each is named by its whole URL."""

    def __init__(self, address: RemoteAddress) -> None:
        self._address = address
        self._name, _, self._pattern = address.url.removeprefix("s3://").partition("/")
        self._root = f"s3://{self._name}/"
        self._listed: str | None = None
        self._folders: dict[str, list[str]] = defaultdict(list)
        self._keys: tuple[str, ...] = ()
        with self._asking():
            self._session = boto3.Session()
            found = self._session.get_credentials()
            self._keys = tuple(found.get_frozen_credentials()[:3]) if found else ()
            self._client = self._connect(None)

    def file(self) -> str | None:
        """Return the address if it is one object's, which takes no right to list any."""
        if not self._pattern or self._pattern.endswith("/"):
            return None
        with self._asking():
            try:
                head = self._client.head_object(Bucket=self._name, Key=self._pattern)
            except ClientError:
                return None  # The listing says why.
        # Some tools mark a folder with an empty object.
        return self._address.url if head.get("ContentLength") != 0 else None

    def matches(self) -> list[str]:
        """List all objects below the address, or those that it matches as a glob."""
        fixed, *wild = re.split(r"[*?[]", self._pattern)
        self._listed = fixed if wild else f"{fixed.rstrip('/')}/".lstrip("/")
        with self._asking():
            keys = [*self._list(Prefix=self._listed)]
        for folder, _, name in (key.rpartition("/") for key in keys):
            self._folders[f"{folder}/"].append(name)
        if wild:
            pattern = self._pattern.rstrip("/").split("/")
            files = [key for key in keys if _fits(key.split("/"), pattern)]
            if all(names.is_hidden(PurePosixPath(key).name) for key in files):
                files += [key for key in keys if _fits(key.split("/"), [*pattern, "*", "**"])]
            keys = files
        return [self._root + key for key in dict.fromkeys(keys)]

    def names_in(self, folder: str) -> Iterator[str]:
        """Name the objects right in a folder. One that we may not list seems empty."""
        prefix = f"{folder}/".removeprefix(self._root)
        if self._listed is not None and prefix.startswith(self._listed):
            yield from self._folders.get(prefix, ())
            return
        with self._asking():
            try:
                for key in self._list(Prefix=prefix, Delimiter="/"):
                    yield key.removeprefix(prefix)
            except ClientError as error:
                if error.response["Error"].get("Code") != "AccessDenied":
                    raise

    def download(self, urls: Collection[str], folder: Path) -> None:
        """Copy objects to their bucket's name and their keys, below a folder."""
        copies: dict[str, Path] = {}
        for url in urls:
            copy = folder / url.removeprefix("s3://")
            if ".." in copy.relative_to(folder).parts or copy.exists():
                raise InputError(f"{url} can't be a file's name here; leave it out with a glob")
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.touch()
            # Of what is ignored, a note needs only the name.
            if not names.hidden_part(PurePosixPath(url), PurePosixPath(self._address.url)):
                copies[url.removeprefix(self._root)] = copy
        self._transfer(copies)
        for key, copy in copies.items():
            pack_as_named(copy, self._root + key)

    def access(self) -> S3Access:
        """Return our settings for another library, which would not find the bucket's region."""
        with self._asking():
            try:
                answer = self._client.head_bucket(Bucket=self._name)
            except ClientError as error:
                answer = error.response  # A refusal names the region too.
            region = answer["ResponseMetadata"]["HTTPHeaders"].get("x-amz-bucket-region")
            there = self._connect(region).meta
        return S3Access(there.endpoint_url, region or there.region_name, *self._keys)

    def _connect(self, region: str | None) -> Any:
        config = Config(
            signature_version=None if self._keys else botocore.UNSIGNED,
            connect_timeout=10,
            retries={"mode": "standard"},
        )
        return self._session.client("s3", region_name=region, config=config)

    def _list(self, **where: str) -> Iterator[str]:
        for page in self._client.get_paginator("list_objects_v2").paginate(
            Bucket=self._name, **where
        ):
            yield from (entry["Key"] for entry in page.get("Contents", ()) if entry["Size"])

    def _transfer(self, copies: Mapping[str, Path]) -> None:
        config = TransferConfig(preferred_transfer_client="classic")
        with self._asking(), ThreadPoolExecutor(config.max_concurrency) as pool:
            in_parts = [*compress(copies, pool.map(self._has_ranges, copies))]
        with self._asking(), create_transfer_manager(self._client, config) as manager:
            jobs = [manager.download(self._name, key, str(copies[key])) for key in in_parts]
            for key in copies.keys() - {*in_parts}:
                body = self._client.get_object(Bucket=self._name, Key=key)["Body"]
                with copies[key].open("wb") as file:
                    file.writelines(body.iter_chunks(1 << 20))
            for job in jobs:
                job.result()

    def _has_ranges(self, key: str) -> bool:
        """Tell whether an object can be fetched in ranges.

        One that Google Cloud Storage unpacks as it sends it has no length, and each range would
        be all of it: https://cloud.google.com/storage/docs/transcoding#range
        """
        head = self._client.head_object(Bucket=self._name, Key=key)
        stored = head["ResponseMetadata"]["HTTPHeaders"].get("x-goog-stored-content-encoding")
        return "ContentLength" in head and stored != "gzip"

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except ClientError as error:
            # The message beside the code may quote the key or the token.
            code = error.response["Error"].get("Code")
            if error.response["ResponseMetadata"].get("HTTPStatusCode", 0) >= 500:
                raise DatabaseError(f"S3 failed on {self._address}: {code}; run again") from None
            raise InputError(
                f"can't read {self._address}: S3 says {code}; check the path, and the keys in "
                "AWS_PROFILE or AWS_ACCESS_KEY_ID"
            ) from None
        except (BotoCoreError, RetriesExceededError, S3DownloadFailedError, ValueError) as error:
            raise DatabaseError(
                f"can't read {self._address}: {redact(str(error), self._keys)}; check the network "
                "and your AWS settings"
            ) from None


def _fits(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    """Match as a glob does on disk, where only ** spans folders."""
    if not pattern:
        return not parts
    if pattern[0] == "**":
        return any(_fits(parts[skipped:], pattern[1:]) for skipped in range(len(parts) + 1))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and _fits(parts[1:], pattern[1:])
