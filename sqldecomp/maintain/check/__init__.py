"""`check`: the partition on today's data, and drift."""
