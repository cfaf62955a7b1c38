"""Keeping the file sound."""

from .base import Base


class Upkeep(Base):
    pass
