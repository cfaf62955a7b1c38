"""Read the settings: the environment, then ~/.gemini/memory.env, because hooks and cron inherit little."""

from __future__ import annotations

import os
from functools import lru_cache

from .errors import SettingError, UsageError
from .records import decoded

SETTINGS_FILE = "~/.gemini/memory.env"
DEFAULT_DATABASE = "~/.gemini/memory.db"

_SWITCHES = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)
_PATHS = ("AGY_MEMORY_DB", "AGY_MEMORY_CACHE")  # they must not depend on a hook's working directory
_SETTINGS = """
    DB OFF QUIET HEADLESS SENDERS LLM LLM_CALLS MODEL CACHE INFERENCE_URL INFERENCE_MODEL INFERENCE_KEY EMBED RERANK
    RERANK_MODEL RERANK_KEY AGENT MAX_ITEMS NOISE DEBUG
"""
_NAMES = [f"AGY_MEMORY_{name}" for name in _SETTINGS.split()]

OWN_CALL = "AGY_INTERNAL_INVOCATION"  # the legacy engine's name, so that its hooks keep still too
OWN_PROMPT = "[agy-memory internal request]"
_LEGACY_PROMPTS = (
    "You are the Multi-Layer Cognitive Memory Engine",
    "You are an expert data curator and fact-consolidation engine",
    "Analyze the conversation below. If persistent personal facts",
)


def setting(name: str, default: str = "") -> str:
    return os.environ.get(name) or _settings_file().get(name) or default


def count_setting(name: str, default: int) -> int:
    value = setting(name)
    if value and not (value.isascii() and value.isdecimal() and len(value) < 16):
        raise SettingError(f"{name} is {value!r:.60}, which is not a whole number such as 10000. Correct or unset it.")
    return int(value or default)


def names_a_model(name: str) -> bool:
    """Tell whether a setting such as AGY_MEMORY_EMBED is set, and not to `none`."""
    return setting(name, "none") != "none"


def is_switched_on(name: str) -> bool:
    if (value := setting(name, "0").strip().lower()) not in _SWITCHES:
        raise SettingError(f"{name} is {value!r:.60}, which is neither on nor off. Set it to 1 or 0.")
    return _SWITCHES[value]


def save(name: str, value: str) -> None:
    """Write a setting into the file, in place of any line that it has for it."""
    from .files import write_whole

    others = [line for line in _settings_lines() if _assignment(line)[0] != name]
    write_whole(os.path.expanduser(SETTINGS_FILE), "\n".join([*others, f"{name}={value}\n"]).encode())


def database_path(given: str | os.PathLike[str] | None = None) -> str:
    return os.path.abspath(os.path.expanduser(given or setting("AGY_MEMORY_DB", DEFAULT_DATABASE)))


@lru_cache
def packaged(name: str) -> bytes:
    """Return a data file below this package, also from inside the single-file build."""
    data: bytes = __spec__.loader.get_data(os.path.join(os.path.dirname(__file__), name))  # type: ignore[union-attr]
    return data


def inside_own_call() -> bool:
    """Tell whether this process descends from a program that we started as a model."""
    return bool(os.environ.get(OWN_CALL))


def is_off() -> bool:
    """Tell whether this process is to record nothing."""
    return is_switched_on("AGY_MEMORY_OFF")


def is_own_prompt(text: str) -> bool:
    """Tell whether this engine, or the legacy one, wrote a prompt for a model."""
    return text.lstrip().removeprefix("<USER_REQUEST>").lstrip().startswith((OWN_PROMPT, *_LEGACY_PROMPTS))


def counted_as(speaker: str) -> str:
    """Return who a prompt's speaker counts as. Some people type through a program that runs its host headless."""
    return "user" if speaker == "script" and setting("AGY_MEMORY_HEADLESS") == "user" else speaker


def _settings_file() -> dict[str, str]:
    """Return what the file sets. A line that could be misread is refused."""
    settings = {}
    for number, line in enumerate(_settings_lines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            name, value = _assignment(line)
            if fault := _fault_of(name, value):
                raise SettingError(f"{SETTINGS_FILE}, line {number}: {fault}")
            settings[name] = value
    return settings


def _settings_lines() -> list[str]:
    path = os.path.expanduser(SETTINGS_FILE)
    try:
        with open(path, "rb") as file:
            return decoded(file.read(), path).splitlines()
    except (FileNotFoundError, NotADirectoryError):
        return []
    except UsageError as error:
        raise SettingError(str(error)) from error
    except OSError as error:
        raise SettingError(f"Cannot read {path}: {error.strerror}. Make it readable or remove it.") from error


def _assignment(line: str) -> tuple[str, str]:
    """Return a line's name and value, as a shell reads them. The name is empty if it assigns nothing."""
    name, equals, rest = line.strip().removeprefix("export ").partition("=")
    is_quoted = (value := rest.strip()).startswith(("'", '"'))
    value = value[1:].partition(value[0])[0] if is_quoted else rest.replace("\t#", " #").partition(" #")[0]
    home = os.path.expanduser("~")
    return equals and name.strip(), value.strip().replace("${HOME}", home).replace("$HOME/", f"{home}/")


def _fault_of(name: str, value: str) -> str:
    if not name.isidentifier():
        return "it is not NAME=VALUE in UTF-8. Correct it, or begin it with #."
    if name in _PATHS and value and ("$" in value or not os.path.isabs(os.path.expanduser(value))):
        return f"{name} is no full path. Begin it with /, ~/ or $HOME/, and use no other variable."
    if name not in _NAMES and name.upper().startswith("AGY_MEMORY"):
        from difflib import get_close_matches

        for meant in get_close_matches(name.upper(), _NAMES, 1, 0.9):  # others may be the legacy engine's
            return f"{name} is no setting. Did you mean {meant}?"
    return ""
