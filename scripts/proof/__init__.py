"""The checks of reliability. tests/proof runs them briefly, and scripts/stress at length.

Each has a `run(folder, seed, rounds)` that returns an Outcome, and expects a temporary home.
"""
