"""The one reader of types, for the text of CSV, XML and JSON. docs/files.md states each rule."""
