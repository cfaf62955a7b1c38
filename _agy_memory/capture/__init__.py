"""Turns conversations into memories."""
