"""Chat and embedding providers. Nothing here knows of the database."""
