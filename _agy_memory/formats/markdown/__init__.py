"""Read a folder of Markdown as records, and write records as such a folder."""
