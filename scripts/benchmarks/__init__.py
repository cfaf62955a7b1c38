"""The benchmarks that scripts/bench runs. Each module has a `main` that takes its arguments."""
