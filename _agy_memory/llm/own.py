"""Marks our own calls to a model. An agent program fires hooks and writes a transcript for them like for any other."""

import os

VARIABLE = "AGY_INTERNAL_INVOCATION"  # the legacy engine's name, so that its hooks keep still too
MARK = "[agy-memory internal request]"


def inside_own_call() -> bool:
    """Whether this process descends from a program that we started as a model."""
    return bool(os.environ.get(VARIABLE))


def is_own_prompt(text: str) -> bool:
    return text.lstrip().removeprefix("<USER_REQUEST>").lstrip().startswith(MARK)
