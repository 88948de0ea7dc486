"""A tree for people and other tools: the terminal, views, dbt and the report."""
