"""Learning from conversation."""

from .base import Base


class Capturing(Base):
    pass
