"""`--expand`: the keys of a JSON column as columns, in place."""
