"""How a model can fail."""

from ..errors import AgyMemoryError

PAUSE = 300.0  # seconds for which a provider that is down or hangs is left alone, unless it names its own


class ModelError(AgyMemoryError):
    """This request failed, and another might not. `status` is HTTP's, if there was one."""

    def __init__(self, message: str, *, status: int = 0, pause: float = 0.0) -> None:
        super().__init__(message)
        self.status = status
        self.pause = pause


class Unavailable(ModelError):
    """Any request would have failed: the provider is down, busy, missing or not paid for."""

    def __init__(self, message: str, *, status: int = 0, pause: float = PAUSE) -> None:
        super().__init__(message, status=status, pause=pause)
