"""Settings: the environment, then ~/.gemini/memory.env, because hooks and cron inherit little."""

from __future__ import annotations

import os

from .errors import AgyMemoryError, UsageError

SETTINGS_FILE = "~/.gemini/memory.env"
DEFAULT_DATABASE = "~/.gemini/memory.db"

OWN_CALL = "AGY_INTERNAL_INVOCATION"  # the legacy engine's name, so that its hooks keep still too
OWN_PROMPT = "[agy-memory internal request]"
_LEGACY_PROMPTS = (
    "You are the Multi-Layer Cognitive Memory Engine",
    "You are an expert data curator and fact-consolidation engine",
    "Analyze the conversation below. If persistent personal facts",
)


def setting(name: str, default: str = "") -> str:
    return os.environ.get(name) or _settings_file().get(name) or default


def number_setting(name: str, default: float) -> float:
    value = setting(name)
    if value and not value.replace(".", "", 1).isdecimal():
        raise UsageError(f"{name} is {value!r}, which is not a number of 0 or more. Correct it or unset it.")
    return float(value or default)


def is_switched_on(name: str) -> bool:
    return setting(name).lower() not in ("", "0", "false", "no")


def database_path(given: str | os.PathLike[str] | None = None) -> str:
    return os.path.abspath(os.path.expanduser(given or setting("AGY_MEMORY_DB", DEFAULT_DATABASE)))


def packaged(name: str) -> bytes:
    """A data file below this package, also from inside the single-file build."""
    data: bytes = __spec__.loader.get_data(os.path.join(os.path.dirname(__file__), name))  # type: ignore[union-attr]
    return data


def inside_own_call() -> bool:
    """Whether this process descends from a program that we started as a model."""
    return bool(os.environ.get(OWN_CALL))


def is_off() -> bool:
    """Whether this process is to record nothing."""
    return is_switched_on("AGY_MEMORY_OFF")


def is_own_prompt(text: str) -> bool:
    """Whether this engine, or the legacy one, wrote a prompt for a model."""
    return text.lstrip().removeprefix("<USER_REQUEST>").lstrip().startswith((OWN_PROMPT, *_LEGACY_PROMPTS))


def counted_as(speaker: str) -> str:
    """Who a prompt's speaker counts as. Some people type through a program that runs its host headless."""
    return "user" if speaker == "script" and setting("AGY_MEMORY_HEADLESS") == "user" else speaker


def _settings_file() -> dict[str, str]:
    path = os.path.expanduser(SETTINGS_FILE)
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            lines = file.read().removeprefix("\ufeff").splitlines()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise AgyMemoryError(f"Cannot read {path}: {error.strerror}. Make it readable or remove it.") from error
    pairs = (line.strip().removeprefix("export ").partition("=") for line in lines)
    return {name.strip(): _unquoted(value.strip()) for name, _, value in pairs}


def _unquoted(value: str) -> str:
    if value.startswith(("'", '"')):
        return value[1:].partition(value[0])[0]
    return value.partition(" #")[0].strip()
