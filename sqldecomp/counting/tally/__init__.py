"""Counting many columns in many nodes, in few scans."""
