"""Centre-based clustering: the first paper's baseline, and the second paper's two frameworks."""
