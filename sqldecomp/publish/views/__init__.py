"""A tree as views in a database."""
