"""Windows on the time column, and judging one against the table's earlier days."""
