"""Trees as JSON, and back. docs/tree-file.md describes the formats."""

from typing import Any

Json = dict[str, Any]
FORMAT = 3
