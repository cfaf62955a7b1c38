"""Learning from conversation."""

from __future__ import annotations

from .. import clock
from ..errors import UsageError, notice
from ..item import Record
from .base import Base


class Capturing(Base):
    def sync_turn(
        self,
        user: str,
        assistant: str = "",
        *,
        session: str | None = None,
        project: str | None = None,
        dry_run: bool = False,
        wait: bool = False,
    ) -> Record:
        """Keep both sides of a turn, without secrets, and what the user stated in it.

        Returns the keys of the `messages`, the `changes` to knowledge as records with an `outcome`, and whether the
        turn was `spooled` because the file was locked. A model reads the turn only if AGY_MEMORY_LLM names one: in the
        background, or with `wait` before this returns.
        """
        return self._sync_turn(user, assistant, session=session, project=project, dry_run=dry_run, wait=wait)

    def _sync_turn(
        self,
        user: str,
        assistant: str = "",
        *,
        session: str | None = None,
        project: str | None = None,
        dry_run: bool = False,
        wait: bool = False,
        agent: str = "",
        at: float | None = None,
        branch: str = "",
        agy_by_default: bool = False,
    ) -> Record:
        """With what only a hook knows, and the model that only the command falls back on."""
        from ..capture import live
        from ..capture.turn import Turn
        from ..llm import providers

        try:
            models = providers.for_new_turn(agy_by_default=agy_by_default)
        except UsageError as error:  # a wrong setting must not cost the turn
            notice(f"No model will read this turn. {error}")
            models = ""
        moment = clock.now() if at is None else clock.parse(at)
        origin = session or "", self._scope(project), agent, moment
        turn = Turn(user, assistant, *origin, providers=models, branch=branch).cleaned()
        if dry_run:
            return live.preview(self._store, turn)
        return live.keep(self._store, turn, wait=wait)
