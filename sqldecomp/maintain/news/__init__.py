"""What today's data has that a saved tree lacks. `check` reports it, and `update` takes it in."""
