"""Counting many columns in many nodes."""
