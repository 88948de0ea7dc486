"""`diff`: what changed between two trees."""
