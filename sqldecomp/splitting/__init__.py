"""`split` and `profile`: the methods that grow a tree, and the names of its nodes."""
