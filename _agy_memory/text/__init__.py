"""Analyse text, in pure functions."""
