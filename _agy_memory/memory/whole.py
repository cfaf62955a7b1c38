"""Memory, with the methods of every group."""

from .caching import Caching
from .capturing import Capturing
from .experience import Experience
from .forgetting import Forgetting
from .moving import Moving
from .recalling import Recalling
from .upkeep import Upkeep
from .writing import Writing


class Memory(Recalling, Writing, Forgetting, Capturing, Caching, Experience, Upkeep, Moving):
    """Long-term memory in one SQLite file. Use it in a `with` block, or call `close`."""
