"""Hold the benchmarks that scripts/bench runs. Each module has a `main` that takes its arguments."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
