"""The searching methods, `kinds` and `homogeneity`. They need numpy, so they are imported late."""
