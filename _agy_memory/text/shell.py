"""Read shell commands and their errors: what a command is for, and what tells one error from another."""

from __future__ import annotations

from itertools import islice

from . import identifiers
from .lexicon import word_set
from .words import STOP, content_terms, words_of

# By purpose, what the name or the first arguments of such a command contain.
PURPOSES = {
    "test": ("test", "spec", "jest", "mocha", "tox", "nox", "phpunit"),
    "build": ("build", "compile", "bundle", "make", "package"),
    "deploy": ("deploy", "publish", "release", "rollout"),
    "lint": ("lint", "ruff", "flake8", "clippy", "rubocop", "vet"),
    "format": ("fmt", "format", "prettier", "black"),
    "typecheck": ("typecheck", "tsc", "mypy", "pyright"),
    "start": ("start", "serve", "dev", "runserver", "compose up"),
    "migrate": ("migrat", "alembic"),
}
LONGEST_ERROR = 300  # characters that are kept of a failed command's output
MOST_READ = 40_000  # characters at each end of that output
FEWEST_TERMS, MOST_TERMS = 2, 16  # that identify an error

# These look at things, wait or keep books. Running one fixes nothing, and its failure teaches nothing.
_IDLE = frozenset(
    "cd ls ll cat head tail less grep rg find fd wc echo printf pwd which type file stat tree diff sleep true test [ "
    "ps lsof pgrep du df date env sort uniq awk jq for do done if then fi open".split()
)
_IDLE_GIT = word_set("status diff log show branch add blame rev-parse ls-files grep remote")
_ONLY_PRINTING = frozenset(("--help", "--version", "--dry-run"))
_ALARMS = (
    "error", "fatal", "panic", "exception", "cannot", "can't", "could not", "couldn't", "unable", "not found",
    "no such", "denied", "refused", "missing", "invalid", "unknown", "undefined", "unrecognized", "rejected",
    "not allowed", "not permitted", "already in use", "timed out", "no space", "no matches", "err!", "fehler",
)  # fmt: skip
_TEST_FAILURES = ("assert", "expect(", "expected:", "--- fail", "(fail)")
# Any failure may say these.
_EMPTY_WORDS = word_set("""
    error errors err fatal exit exited code status command process task script failed failure fail fails finished
    returned nonzero run ran running line npm yarn pnpm bun make eval zsh bash sh log complete found see details
""")


def steps(command: str) -> list[str]:
    """Return the parts of a command line that do something, without redirections and what their output is piped to."""
    parts = (part.split() for part in _commands(command))
    plain = ([word for word in words if not word.lstrip("12&").startswith(">") and word != "\\"] for words in parts)
    return [" ".join(words) for words in plain if words and not _is_idle(words)]


def _commands(line: str) -> list[str]:
    """Return a line's commands, each up to its first pipe. A sign inside quotes joins nothing."""
    masked, quote = [], ""
    for sign in line:
        quote = "" if sign == quote else quote or sign * (sign in "'\"")
        masked.append("x" if quote else sign)
    found, start = [], 0
    for part in "".join(masked).partition("<<")[0].replace("&&", " ;").replace("||", " ;").split(";"):
        found.append(line[start : start + len(part.rstrip().partition(" | ")[0])])
        start += len(part) + 1
    return found


def moved_to(command: str, path: str) -> str:
    """Return where a command line moved a file, or its folder; empty if it did not."""
    for words in (step.removeprefix("git ").split() for step in steps(command)):
        *sources, target = [word.rstrip("/") for word in words[1:] if not word.startswith("-")] or [""]
        for source in (it for it in sources if words[0] == "mv" and f"{path}/".startswith(f"{it}/")):
            is_into_a_folder = len(sources) > 1 or words[-1].endswith("/") or (source == path and "." not in target)
            return (f"{target}/{source.rpartition('/')[2]}" if is_into_a_folder else target) + path[len(source) :]
    return ""


def hides_failure(command: str) -> bool:
    """Tell whether its exit code is that of something after it, as in `make | tail` and `make || true`."""
    return "|" in command or ";" in command


def is_rerun(later: str, failed: str) -> bool:
    """Tell whether a command does all that an earlier one tried, perhaps with a prefix or further options."""
    wanted = steps(failed)
    return bool(wanted) and all(any(_extends(step, each) for step in steps(later)) for each in wanted)


def is_retry(later: str, failed: str) -> bool:
    """Tell whether a command runs the same program for the same thing, if with other arguments."""
    return any(step.split()[:2] == other.split()[:2] for step in steps(failed) for other in steps(later))


def with_folder(step: str, command: str) -> str:
    """Return a step of a command line, after the change to the folder below the project in which it ran."""
    words = command.partition(step)[0].replace(";", " ").split()
    folder = words[1] if words[:1] == ["cd"] and len(words) > 1 else ""
    return f"cd {folder} && {step}" if folder else step


def serves(step: str, purpose: str) -> bool:
    """Tell whether one step of a command line has one of PURPOSES."""
    words = [word for word in step.lower().split() if "=" not in word and not word.startswith("-")]
    if not words or words[0] in ("git", "gh", "mkdir", "rm", "cp", "mv", "sed", "curl") or "install" in words:
        return False
    if not _ONLY_PRINTING.isdisjoint(step.split()):
        return False
    names = " ".join([words[0].rpartition("/")[2], *(word for word in words[1:4] if "/" not in word.lstrip("./"))])
    scripts = " ".join(word.rpartition("/")[2] for word in words[1:2] if word.endswith((".sh", ".py")))
    return any(sign in f"{names} {scripts}" for sign in PURPOSES[purpose])


def error_summary(output: str) -> str:
    """Return what is worth keeping of a failed command's output: all if it is short, else the lines with the error."""
    whole = " ".join(output[-MOST_READ:].split())
    named = "" if len(whole) <= LONGEST_ERROR else " ".join(error_lines(output))
    return named[:LONGEST_ERROR] or whole[-LONGEST_ERROR:]


def error_lines(output: str) -> list[str]:
    """Return the first few lines that report a specific error."""
    ends = output if len(output) <= 2 * MOST_READ else f"{output[:MOST_READ]}\n{output[-MOST_READ:]}"
    lines = dict.fromkeys(" ".join(line[: 2 * LONGEST_ERROR].split()) for line in ends.splitlines() if _is_alarm(line))
    return list(islice(filter(error_terms, lines), 3))


def error_terms(line: str) -> list[str]:
    """Return the terms by which an error is recognised, without paths, numbers and versions; none if few are left."""
    words = [it for it in words_of(line[:LONGEST_ERROR]) if it.shape != STOP and it.spelling not in _EMPTY_WORDS]
    terms = list(dict.fromkeys(word.term for word in words if not _varies(word.shape, word.term)))
    return terms[:MOST_TERMS] if len(terms) >= FEWEST_TERMS else []


def holds_error(text: str, line: str) -> bool:
    """Tell whether a short text has all the terms of an error's line."""
    return set(error_terms(line)) <= set(content_terms(text[:MOST_READ]))


def is_same_error(one: str, other: str) -> bool:
    """Tell whether two lines report the same error, with at most a few words around it."""
    fewer, more = sorted((set(error_terms(one)), set(error_terms(other))), key=len)
    return len(fewer) > FEWEST_TERMS and fewer <= more and len(more) <= 2 * len(fewer)


def is_failed_test(output: str) -> bool:
    lowered = output.lower()
    return any(sign in lowered for sign in _TEST_FAILURES)


def is_test_file(path: str) -> bool:
    folder, _, name = path.lower().rpartition("/")
    return "test" in name or "spec" in name or folder.endswith(("test", "tests"))


def _is_idle(words: list[str]) -> bool:
    return words[0] in _IDLE or (words[0] == "git" and not _IDLE_GIT.isdisjoint(words[1:2])) or words[0][0] == "#"


def _extends(step: str, earlier: str) -> bool:
    _, found, rest = f" {step} ".rpartition(f" {earlier} ")
    return bool(found) and all(word.startswith("-") for word in rest.split())


def _is_alarm(line: str) -> bool:
    lowered = line[: 2 * LONGEST_ERROR].lower()
    return any(alarm in lowered for alarm in _ALARMS) and not lowered.lstrip().startswith(("at ", "warn", "$ ", "> "))


def _varies(shape: str, term: str) -> bool:
    """Tell whether a term differs from one run to the next. An error's code, such as E0308 or TS2307, does not."""
    if shape in (identifiers.CODE, identifiers.NAME):
        is_error_code = term.isalnum() and term.rstrip("0123456789").isalpha()
        is_file = shape == identifiers.NAME and "." in term
        return is_file or (any(map(str.isdecimal, term)) and not is_error_code)
    return shape in identifiers.VALUE_SHAPES


def as_path(word: str) -> str:
    """Return a word of prose as the path that it may be, without the quotes and signs around it."""
    return word.strip("`*'\"()[],:;!@").rstrip(".`*").removeprefix("./")


def without_file_content(command: str) -> str:
    """Return a command without the here-documents that it writes to files."""
    kept, end = [], ""
    for line in command.split("\n"):
        if end:
            end = "" if line.strip() == end else end
            continue
        kept.append(line)
        words = line.replace("<<-", "<<").replace("<<", " << ").replace(">", " > ").split()
        if "<<" in words[:-1] and "<<<" not in line and ("tee" in words or {"cat", ">"} <= set(words)):
            end = words[words.index("<<") + 1].strip("'\"\\;")
    return "\n".join(kept)
