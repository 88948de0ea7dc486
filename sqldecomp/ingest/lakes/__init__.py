"""Delta and Iceberg tables, whose logs say which rows of their files still count."""
