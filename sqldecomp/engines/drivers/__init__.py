"""One module for each driver, with its quirks."""
