"""Keep the file sound over the years: age, merge, prune and check."""
