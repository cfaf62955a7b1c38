"""Has a chat model read queued turns: what it is given, how it is asked, and what becomes of its reply."""
