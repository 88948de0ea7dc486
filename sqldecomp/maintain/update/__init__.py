"""`update`: a saved tree, brought up to today's data."""
