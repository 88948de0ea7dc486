"""Finding out what each column holds, before any method runs."""
