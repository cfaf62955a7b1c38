"""The two commands for agent programs: `setup`, and the `hook` that it has them run."""
