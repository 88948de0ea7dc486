"""Counting a table's past for `check`: its rows by day, its swings, and its key's repeats."""
