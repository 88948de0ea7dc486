"""Measuring in nats what counts tell, and what chance alone would."""

import math

import numpy as np

from sqldecomp.splitting.search.crosstab import Floats


def code_length(filled: Floats, rows: Floats | float) -> Floats:
    """Compute -k ln p - (n - k) ln(1 - p), for columns that k of n rows fill."""
    length: Floats = x_log_x(rows) - x_log_x(filled) - x_log_x(rows - filled)
    return length


def x_log_x(counts: Floats | float) -> Floats:
    product: Floats = counts * np.log(np.maximum(counts, 1))
    return product


def surprise(tests: int, false_alarms: float = 0.01) -> float:
    """Give the nats that chance saves in any of so many tests, in only this share of tables."""
    return math.log(tests / false_alarms)
