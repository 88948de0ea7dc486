"""The flat table of `load`: a typed column for each path that the records have."""
