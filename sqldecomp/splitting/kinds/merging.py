"""Merging groups two at a time, the cheapest pair first."""

from collections.abc import Callable

import numpy as np

from sqldecomp.splitting.search.crosstab import Floats, Ints


def merge_cheapest(
    groups: int,
    costs_of: Callable[[int], Floats],
    absorb: Callable[[int, int], None],
    until: int = 1,
    refuses: Callable[[int, int], bool] = lambda one, other: False,
) -> Ints:
    """Merge until so many groups are left or all costs are infinite, and say which took in each.

    `costs_of` prices one group's merger with every group, and `absorb` adds the second to the
    first. Of equal pairs the earliest goes first.
    """
    places = np.arange(groups)
    owners = places.copy()

    def open_costs(group: int) -> Floats:
        return np.where((owners == places) & (places != group), costs_of(group), np.inf)

    costs = np.array([open_costs(group) for group in range(groups)])
    while groups > until and np.isfinite(costs.min()):
        one, other = divmod(int(costs.argmin()), len(costs))
        if refuses(one, other):
            costs[one, other] = costs[other, one] = np.inf
            continue
        absorb(one, other)
        owners[owners == other] = one
        groups -= 1
        costs[other, :] = costs[:, other] = np.inf
        costs[one, :] = costs[:, one] = open_costs(one)
    return owners
