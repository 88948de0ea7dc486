"""What a narrow segment hands out: its columns, their names, and what to expect of them."""
