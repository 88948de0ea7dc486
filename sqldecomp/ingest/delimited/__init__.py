"""CSV and TSV files as people save them. docs/files.md states each rule."""
