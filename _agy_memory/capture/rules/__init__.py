"""Finds knowledge in the user's words without a model: `statements` reads it, and `learning` writes it."""
