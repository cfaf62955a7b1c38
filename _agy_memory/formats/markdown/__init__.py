"""A folder of Markdown as records, and records as such a folder."""
