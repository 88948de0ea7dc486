"""Surveying, sampling and counting a table, inside its database."""
