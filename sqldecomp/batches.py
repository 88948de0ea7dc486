"""Cutting work to the size of one statement."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from sqldecomp.errors import TooLongError

T = TypeVar("T")
R = TypeVar("R")


def batched(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def halves(items: Sequence[T]) -> list[Sequence[T]]:
    """Cut several items in two. A single one has no halves."""
    return batched(items, -(-len(items) // 2)) if len(items) > 1 else []


def fitted(
    parts: Iterable[T], run: Callable[[T], R], smaller: Callable[[T], Sequence[T]]
) -> Iterator[tuple[T, R]]:
    """Yield each part with its result. One whose statement is too long is cut, until all fit."""
    for part in parts:
        try:
            result = run(part)
        except TooLongError:
            if not (pieces := smaller(part)):
                raise
            yield from fitted(pieces, run, smaller)
        else:
            yield part, result
