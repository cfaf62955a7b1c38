"""Check reliability. tests/proof runs these checks briefly, and scripts/stress at length.

Each has a `run(folder, seed, rounds)` that returns an Outcome, and expects a temporary home.
"""
