"""One call of a hook: what the host sent, under our names. A field that is missing or of the wrong type is empty."""

from __future__ import annotations

import os

from ... import quick_json
from ...errors import UsageError
from ...hosts.table import Host
from ...item import Value
from ...memory.base import sound


class Call:
    def __init__(self, host: Host, sent: str) -> None:
        self.host = host
        try:
            self._payload = quick_json.loads(sent)
        except (ValueError, RecursionError):
            self._payload = None
        if not self.text("session"):
            raise UsageError(f"The input is no JSON object with {host.fields['session']}. Is {host.title} the caller?")

    def value(self, field: str) -> Value:
        value = self._payload
        for step in self.host.fields.get(field, "").split("."):
            members = dict(enumerate(value)) if isinstance(value, list) else value
            value = members.get(int(step) if step.isdecimal() else step) if isinstance(members, dict) else None
        return value

    def text(self, field: str) -> str:
        value = self.value(field)
        return sound(value, field) if isinstance(value, str) else ""

    @property
    def project_folder(self) -> str:
        """Never our own working directory, which may be that of the host's settings."""
        return os.environ.get(self.host.project_variable) or self.text("folder")

    @property
    def transcript(self) -> str:
        """Empty if there is none to read."""
        path = os.path.expanduser(self.text("transcript"))
        whole = os.path.join(os.path.dirname(path), self.host.whole_transcript)
        return next((file for file in (whole, path) if os.path.isfile(file) and os.access(file, os.R_OK)), "")

    def typed(self, prompt: str) -> str:
        """A prompt without what the host or we added to it."""
        if "<" in prompt or "•" in prompt:  # spares most prompts the import
            from ...capture.cleaning import without_injected

            prompt = without_injected(prompt)
        for mark in self.host.not_typed_from:
            prompt = prompt.partition(mark)[0]
        return prompt.strip()
