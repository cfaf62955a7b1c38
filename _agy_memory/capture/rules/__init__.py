"""Finds knowledge and events in a turn without a model: `extraction` reads it, and `learning` writes it."""
