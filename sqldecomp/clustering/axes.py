"""Which columns become which axes, with their scales, ω and δ."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from sqldecomp.clustering.request import ClusterRequest, Framework
from sqldecomp.clustering.space import Axis, Category, Number, Space
from sqldecomp.counting.survey.columns import Survey
from sqldecomp.errors import InputError
from sqldecomp.model import limits
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.privacy import is_sealed
from sqldecomp.model.values import NUMBERS

MOST_VALUES = 32
# δ at a structure weight of 1, in standard deviations or in mismatches.
_DELTA = 2.0


@dataclass(frozen=True)
class Extent:
    """A column's finite numbers in the whole table."""

    absent: int
    numbers: int
    low: float = 0.0
    high: float = 0.0
    mean: float = 0.0
    deviation: float = 0.0
    plain: bool = False


def presence_of(column: Column, surveys: Mapping[Column, Survey]) -> Column:
    return next((other for other in surveys if other.name == column.presence), column)


def is_measured(column: Column, survey: Survey, rows: int, request: ClusterRequest) -> bool:
    """Whether the size of the column's values counts."""
    if column.name in request.roles:
        return column.role is Role.NUMBER
    if _too_few(survey.present, rows) and column.name not in request.named:
        return False
    # A rule gains nothing from the size of one or two numbers, but a distance does.
    few = column.type in NUMBERS and column.quotable and 0 < survey.distinct <= 2
    if survey.distinct == 1 and is_sealed(column) and not _is_named(column, request):
        return False  # Each centre would quote the number, which tells no rows apart.
    return few or column.role is Role.NUMBER


def _is_named(column: Column, request: ClusterRequest) -> bool:
    return column.name in request.named or any(column.name in c for c in request.centres)


def _too_few(numbers: int, rows: int) -> bool:
    """In a table large enough to show its centres, a mean of so few would give them away."""
    return numbers < limits.QUOTE_MIN_ROWS <= rows // 2


def make_space(
    surveys: Mapping[Column, Survey],
    rows: int,
    extents: Mapping[Column, Extent],
    request: ClusterRequest,
) -> Space:
    """The space of ω or δ. `rows` is the number that were surveyed."""
    valued = {c for c in surveys if c.role is Role.CATEGORY and c not in extents}
    valued |= {c for c, extent in extents.items() if extent.numbers}
    # These columns' axes tell the presence of their elements already.
    told = {c.presence for c in valued if c.presence != c.name}
    given = {name for centre in request.centres for name in centre}

    def varies(column: Column) -> bool:
        if column not in valued:
            return 0 < surveys[column].present < rows and column.name not in told
        if extent := extents.get(column):
            return extent.low < extent.high or extent.absent > 0 or column.name in given
        return True

    used = list(filter(varies, surveys))
    if not used:
        raise InputError(
            "no column varies in its numbers, categories or presence; "
            "choose others, or give one a role with --as"
        )
    for column in surveys:
        named = column.name in request.named and column.name in request.omega
        if named and not (column in valued and column in extents):
            raise InputError(
                f"--omega needs numbers, and {column.name} holds none that count; "
                f"leave it out, or pass --as {column.name}=number"
            )
    # The count, least, mean and greatest of one element count as one column between them.
    members = Counter(column.group for column in used)
    axes: list[Axis] = []
    for column in used:
        share = 1 / members[column.group]
        if column in valued and column in extents:
            presence = presence_of(column, surveys)
            axes.append(_number(column, presence, extents[column], rows, share, request))
        else:
            axes.append(_category(column, surveys, rows, share, request))
    return Space(request.framework, tuple(axes), request.scale)


def _number(
    column: Column,
    presence: Column,
    extent: Extent,
    rows: int,
    share: float,
    request: ClusterRequest,
) -> Number:
    omega = _omega(column, extent, request) if request.framework is Framework.OMEGA else None
    # A column with one value has no spread but the way to its ω, which is taken roughly.
    unit = extent.deviation or (1.0 if omega is None else float(f"{abs(extent.low - omega):.0e}"))
    scale = unit / math.sqrt(share) if request.scale else 1.0
    usual = _DELTA * (scale if request.scale else unit)
    delta = _delta(column, usual, share, request) if omega is None else None
    # The query that labels rows quotes what stands in for an empty value.
    hidden = _too_few(extent.numbers, rows) and not request.quote_small
    ends = [extent.low, extent.high, *([0.0] if hidden else [])]
    ends += [omega] if omega is not None and extent.absent else []
    return Number(
        column=column,
        presence=presence,
        low=min(ends) / scale,
        high=max(ends) / scale,
        scale=scale,
        fill=0.0 if hidden else extent.mean,
        omega=omega,
        delta=delta,
        optional=delta is not None and extent.absent > 0,
        sparse=delta is not None and extent.absent > extent.numbers,
        plain=extent.plain,
    )


def _category(
    column: Column,
    surveys: Mapping[Column, Survey],
    rows: int,
    share: float,
    request: ClusterRequest,
) -> Category:
    survey, floor = surveys[column], limits.quote_floor(rows)
    common = survey.common.items() if column.role is Role.CATEGORY else ()
    ranked = sorted(common, key=lambda item: -item[1])[:MOST_VALUES]
    presence = presence_of(column, surveys) if column.role is Role.CATEGORY else column
    by_delta = request.framework is Framework.DELTA
    return Category(
        column=column,
        presence=presence,
        values=tuple(value for value, count in ranked if count >= floor),
        optional=surveys[presence].present < rows,
        mismatch=share if request.scale else 1.0,
        delta=_delta(column, _DELTA, share, request) if by_delta else None,
        sparse=by_delta and 2 * surveys[presence].present < rows,
    )


def _delta(column: Column, usual: float, share: float, request: ClusterRequest) -> float:
    weight = request.structure_weights.get(column.name, 1.0)
    return request.delta.get(column.name, usual * math.sqrt(weight * share))


def _omega(column: Column, extent: Extent, request: ClusterRequest) -> float:
    omega = request.omega.get(column.name, _just_below(extent))
    if extent.low <= omega <= extent.high:
        raise InputError(
            f"--omega {column.name}={omega:g} lies inside the range of its values, where it "
            f"would pass for one; choose one outside, such as {_just_below(extent):g}"
        )
    return omega


def _just_below(extent: Extent) -> float:
    """A round number a tenth of the range below it, which does not give the least value away."""
    gap = (extent.high - extent.low or abs(extent.low) or 10.0) / 10
    gap = max(gap, abs(extent.low) * 1e-12)
    power = math.floor(math.log10(gap))
    return float(f"{math.floor((extent.low - gap) / 10.0**power)}e{power}")
