"""HTML pages that work offline. Python writes the answer, and scripts draw the rest."""
