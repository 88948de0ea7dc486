"""Several small counts in one SUM. The sum is a pack, and a count's bits in it are its lane."""

from collections.abc import Iterable
from dataclasses import dataclass

_BITS = 63


@dataclass(frozen=True)
class Lane:
    pack: int
    shift: int
    bits: int

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1


def assign_lanes(largest: Iterable[int], *, wide_sums: bool = False) -> list[Lane]:
    """Give each count enough bits for the largest total that it can reach.

    With `wide_sums`, rows add 0 or 1, and a pack's top lane grows into the rest of a 128-bit sum.
    """
    lanes, pack, used = [], 0, 0
    for total in largest:
        bits = max(1, total.bit_length())
        if used + (1 if wide_sums else bits) > _BITS:
            pack, used = pack + 1, 0
        lanes.append(Lane(pack, used, bits))
        used += bits
    return lanes
