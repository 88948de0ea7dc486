"""Engine profiles, the sqlglot builders that several features use, and rendering."""
