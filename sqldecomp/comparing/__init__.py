"""`compare`: the methods side by side."""
