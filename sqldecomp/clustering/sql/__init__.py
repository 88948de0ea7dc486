"""The database's side of k-means."""
