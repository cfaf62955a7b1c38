"""The results of `optimize`, `status` and `doctor` as text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from .. import clock
from ..item import Record, Value
from ..project import EVERY
from ..results import Check, LastRun, Machine, Optimized, Paused, Status
from ..text import inert

MOST_LISTED = 10
_LATENCY = "{median} ms median, {slowest} slowest, of the last {of}"
# The lists in a step's result, and how an entry reads. An agent's repeated steps are only counted.
_LISTS: dict[str, Callable[[Value], str]] = {
    "merged": lambda pair: "" if pair[0].startswith("action.") else f"{pair[1]} went into {pair[0]}",
    "near_duplicates": "{0[0]} and {0[1]} are nearly the same".format,
    "possible_conflicts": "{0[0]} and {0[1]} may conflict".format,
    "problems": str,
}


def optimize(result: Optimized) -> str:
    """The tags BACKUP, STATS and SUCCESS are those of the legacy engine."""
    lines = [f"[{name.upper()}] {line}" for name, done in result["steps"].items() for line in _step(done)]
    before, after = map(_size, result["bytes"])
    lines.append(f"[STATS] {_figures(result['kinds'] | {'links': result['links']})}; {before} before, {after} now")
    lines += [f"[FAILED] {name}: {message}" for name, message in result["failed"].items()]
    if result["dry_run"]:
        lines.append("[DRY RUN] Nothing was written.")
    elif not result["failed"]:
        lines.append(f"[SUCCESS] Optimized in {result['seconds']} s.")
    return "\n".join(map(inert.one_line, lines))


def status(result: Status) -> str:
    vectors, recall, last, kept = result["vectors"], result["recall_ms"], result["last_optimize"], result["backups"]
    rows = {
        "File": f"{result['path']}, {_size(result['bytes'])}",
        "Recording": "off for this process (AGY_MEMORY_OFF)" if result["off"] else recording(result["paused"]),
        "Items": f"{result['items']:,}, of which {result['active']:,} active, {result['dormant']:,} dormant",
        "Kinds": _figures(result["kinds"]),
        "Growth": _growth(result),
        "Links": f"{result['links']:,}, mean fan {result['mean_fan']}",
        "To review": _figure(result["to_review"]),
        "Model": _figures({**result["model"], "providers": result["model"]["providers"] or "not set"}),
        "Queue": _queue(result),
        "Machines": machines(result["machines"]) or "no `sync` folder",
        "Cache": "entries: {entries:,}, hit rate: {hit_rate:.0%}".format_map(result["cache"]),
        "Vectors": "{embedded:,} of {items:,} items, by {model}".format_map(vectors) if vectors else "off",
        "Recall": _LATENCY.format_map(recall) if recall else "not measured yet",
        "Optimized": _last_optimize(last) if last else "never",
        "Backups": f"{kept['count']}, {_size(kept['bytes'])}, newest {_time(kept['newest'])}"
        if kept["newest"]
        else "none",
    }
    return _aligned(list(rows.items()))


def machines(seen: list[Machine]) -> str:
    return ", ".join(f"{it['name']} ({it['id']}) last seen {_time(it['at'])} {it['error']}".strip() for it in seen)


def recording(pauses: list[Paused]) -> str:
    """Where nothing is recorded. Conversations are only counted: one that was never resumed stays paused for good."""
    told = [
        ("everywhere" if each["project"] == EVERY else f"in {each['project'] or 'no project'}")
        + (f" until {_time(each['until'])}" if each["until"] else "")
        for each in pauses
        if each["project"] is not None
    ]
    state = f"paused {', '.join(told)}" if told else "on"
    return state + (f"; conversations off the record: {len(pauses) - len(told)}" if len(pauses) > len(told) else "")


def doctor(results: list[Check]) -> str:
    table = _aligned([(f"{result['state']:7}  {result['check']}", result.get("message", "")) for result in results])
    is_fixable = any(result["state"] == "fixable" for result in results)
    return f"{table}\n`agy-memory doctor --fix` repairs what is fixable." if is_fixable else table


def _step(done: Record) -> Iterator[str]:
    if done:
        yield _figures({name: len(value) if name in _LISTS else value for name, value in done.items() if value != ""})
    for name, describe in _LISTS.items():
        yield from list(filter(None, map(describe, done.get(name, []))))[:MOST_LISTED]


def _figures(figures: Mapping[str, object]) -> str:
    return ", ".join(f"{name.replace('_', ' ')}: {_figure(value)}" for name, value in figures.items()) or "none"


def _figure(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"({_figures(value)})" if isinstance(value, dict) else f"{value:,}" if isinstance(value, int) else str(value)


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


def _time(iso: str) -> str:
    return clock.local_time(clock.parse(iso))


def _aligned(rows: list[tuple[str, str]]) -> str:
    """Unlike `terminal.table`, this cuts nothing: a message ends with its fix."""
    width = max(len(label) for label, _ in rows)
    return "\n".join(f"{label:{width}}  {inert.one_line(text)}".rstrip() for label, text in rows)


def _growth(result: Status) -> str:
    months = ", ".join(f"{month['month']}: +{month['added']:,}" for month in result["growth"][-3:]) or "none"
    first = next(iter(result["sizes"]), None)
    return months + (f"; {_size(first['bytes'])} on {first['day']}" if first else "")


def _queue(result: Status) -> str:
    figures = {**result["queue"], "spooled": result["spooled"]}
    error = figures.pop("last_error")
    return _figures(figures | ({"last_error": error} if error else {}))


def _last_optimize(last: LastRun) -> str:
    failed = f"; failed: {', '.join(last['failed'])}" if last["failed"] else ""
    return f"{_time(last['at'])}, in {last['seconds']} s{failed}"
