"""Downloading one file over HTTP."""

import re
from http.client import responses
from pathlib import Path

import requests
import urllib3

from sqldecomp.errors import DatabaseError, InputError
from sqldecomp.ingest.remote.address import RemoteAddress
from sqldecomp.ingest.remote.packing import pack_as_named

_PATIENCE = 60
_PAGE = re.compile(rb"(?i)\s*<(!doctype\s+)?html[\s>]")


def download(address: RemoteAddress, copy: Path) -> None:
    """Save the file. The libraries' messages are never shown, since they quote whole URLs."""
    # Without this, Google Cloud Storage unpacks an object, and does not say how long it is.
    headers = {"Accept-Encoding": "gzip"}
    try:
        with requests.get(address.url, headers=headers, stream=True, timeout=_PATIENCE) as answer:
            _refuse_failure(address, answer.status_code)
            html = "html" in answer.headers.get("Content-Type", "")
            # A server may call a .gz file's own packing its encoding.
            packed = copy.suffix.lower() == ".gz" and not html
            with copy.open("wb") as file:
                file.writelines(answer.raw.stream(1 << 20, decode_content=not packed))
    except requests.exceptions.SSLError:
        raise DatabaseError(
            f"can't read {address}: no trusted connection came about; if its certificate is your "
            "own authority's, name that in REQUESTS_CA_BUNDLE"
        ) from None
    except (requests.RequestException, ValueError):
        raise DatabaseError(f"can't reach {address}; check the URL and the network") from None
    except urllib3.exceptions.HTTPError:
        raise DatabaseError(f"the download of {address} broke off; run again") from None
    with copy.open("rb") as file:
        if html and _PAGE.match(file.read(1024)):
            raise InputError(f"{address} is a web page; give the link that downloads the file")
    pack_as_named(copy, address)


def _refuse_failure(address: RemoteAddress, status: int) -> None:
    cause = f"can't read {address}: the server says {status} {responses.get(status, '')}".strip()
    if status >= 500 or status == 429:
        raise DatabaseError(f"{cause}; try again later")
    if status != 200:
        raise InputError(f"{cause}; check the URL, and that its password or signature is valid")
