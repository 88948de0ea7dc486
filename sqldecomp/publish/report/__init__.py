"""HTML pages that work offline. Python gathers the data, and the scripts in assets/ draw it."""
