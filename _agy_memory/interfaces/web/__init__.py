"""Serve the local page on which people see and correct what is remembered. Its routes are private."""
