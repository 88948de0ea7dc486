"""Keeping a saved tree true as the data changes."""
