"""From what a user names to the data files that it stands for, and their bytes."""
