"""Events, decisions and procedures, and looking back on them."""

from .base import Base


class Experience(Base):
    pass
