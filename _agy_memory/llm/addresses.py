"""Where the model servers are, by the settings that their makers' own clients read."""

from __future__ import annotations

from ..config import setting
from ..errors import UsageError

_OLLAMA_PORTS = {"": 11434, "http": 80, "https": 443}
_BIND_ADDRESSES = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


def ollama_url() -> str:
    scheme, _, rest = setting("OLLAMA_HOST").strip(" \"'").rpartition("://")
    address, slash, path = rest.partition("/")
    if address.startswith("["):
        host, _, port = address[1:].replace("]:", "]").partition("]")
    else:
        host, _, port = (address, "", "") if address.count(":") > 1 else address.partition(":")
    host = _BIND_ADDRESSES.get(host, host)
    if not (port.isdecimal() and len(port) <= 5 and int(port) < 2**16):
        port = str(_OLLAMA_PORTS.get(scheme, 0))
    return _checked("OLLAMA_HOST", f"{scheme or 'http'}://{f'[{host}]' if ':' in host else host}:{port}{slash}{path}")


def openai_url() -> str:
    """It ends in /v1 or the like, so that /embeddings or /chat/completions can follow."""
    return _checked("OPENAI_BASE_URL", setting("OPENAI_BASE_URL", "https://api.openai.com/v1"))


def anthropic_url() -> str:
    return _checked("ANTHROPIC_BASE_URL", setting("ANTHROPIC_BASE_URL", "https://api.anthropic.com"))


def openai_headers() -> dict[str, str]:
    """A local server needs no key."""
    key = setting("OPENAI_API_KEY").strip()
    return {"Authorization": f"Bearer {key}"} if key else {}


def anthropic_headers() -> dict[str, str]:
    key = setting("ANTHROPIC_API_KEY").strip()
    return {"x-api-key": key} if key else {}


def _checked(name: str, url: str) -> str:
    url = url.strip().rstrip("/")
    if not url.startswith(("http://", "https://")) or "@" in url.split("/")[2]:
        raise UsageError(f"{name} is no http:// or https:// address without a user name. Correct it or unset it.")
    return url
