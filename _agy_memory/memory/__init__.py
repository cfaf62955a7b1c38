"""Memory, the Python API that every interface calls. It returns data and prints nothing.

Each module holds the methods of one group of commands. They import their machinery when called, because
`prefetch` starts as a new process before every prompt and pays for every import here.
"""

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
