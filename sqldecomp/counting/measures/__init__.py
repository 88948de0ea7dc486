"""`--measure`: the sum, share, mean and median of a number in each node."""
