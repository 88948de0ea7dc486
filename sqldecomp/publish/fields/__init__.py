"""What each kind holds: its fields, as a list for people and as JSON Schema."""
