"""Files and data frames as tables."""
