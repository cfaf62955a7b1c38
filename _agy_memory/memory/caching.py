"""The cache of model replies."""

from .base import Base


class Caching(Base):
    pass
