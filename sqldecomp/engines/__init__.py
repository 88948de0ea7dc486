"""Connections, the catalog, and `Session`, the one place that executes a statement."""
