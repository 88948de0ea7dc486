"""The shares that all steps of `kinds` go by."""

USUALLY, HARDLY = 0.8, 0.1
"""Rows fill a column, or lack it, if this share of them fill it. The slack is for strays."""
EXPLAINS = 0.5
"""Groups of rows explain something if knowing them saves this share of its nats."""
