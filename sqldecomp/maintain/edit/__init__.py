"""`edit`: changing a saved tree by hand."""
