"""`scan`: which of a database's tables are mixed."""
