"""Telling the values that identify a person or open an account, by their form and their column."""
