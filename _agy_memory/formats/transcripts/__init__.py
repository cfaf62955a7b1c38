"""Readers of other programs' conversations. Each turns JSON values into what was said, and passes over the rest."""
