"""Turn conversations into memories."""
