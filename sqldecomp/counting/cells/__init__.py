"""Grouping many columns by value in one scan. The survey and the tally both start from this.

A cell is one value of one column in one leaf, with its rows. Only filled cells need be made, so
the work follows those, and not rows times columns.
"""
