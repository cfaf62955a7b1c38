"""The agent programs that we connect to: how they differ, and our entries in their settings."""
