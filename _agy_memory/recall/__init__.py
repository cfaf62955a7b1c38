"""From a prompt to ranked hits; `pipeline` is the summary."""
