"""What keeps the file sound over the years: aging, merging, pruning and checks."""
