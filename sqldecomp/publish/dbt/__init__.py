"""A tree as models, properties and tests in a dbt project."""
