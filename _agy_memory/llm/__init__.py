"""Reach the providers of chat and embedding models. Nothing here knows of the database."""
