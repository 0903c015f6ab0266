"""The `.postil` file: its schema, and reading and writing it. See docs/file-format.md."""
