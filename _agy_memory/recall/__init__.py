"""Get from a prompt to ranked hits. `pipeline` is the summary."""
