"""XML and JSON files, cut into rows that each hold a record as a JSON document."""
