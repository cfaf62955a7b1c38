"""Write records, hits, links and the results of `optimize`, `status` and `doctor` for a person to look at."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping

from .. import clock
from ..item import ENDS, HISTORY, LISTED, TIMES, Detail, Key, Record, Value, public
from ..project import EVERY
from ..recall.hit import Hit
from ..recall.quoting import passage
from ..records import ends_of, to_json
from ..results import Check, LastRun, Machine, Optimized, Paused, Status
from ..text import display
from ..text.display import counted, one_line, printable
from . import terminal

_LEGACY_PAD = 25  # the legacy engine's width of a key
_EXPLAINED = {Detail.SAID_IN: "stated in", Detail.PACKAGE: "package"}  # the bookkeeping that is shown


def listing(records: list[Record], *, with_empty: bool) -> str:
    sections = []
    rule = terminal.dim("=" * min(terminal.width() or 80, 80))
    for kind, policy in LISTED.items():
        members = [record for record in records if record["kind"] == kind]
        if members or (with_empty and policy.is_legacy):
            if policy.layer == HISTORY:
                members.reverse()  # oldest first, as one reads a log
            elif kind != "link":
                members.sort(key=lambda record: (record.get("category", ""), record["id"]))
            longest = max((len(record.get("id", "")) for record in members), default=0)
            pad = min(longest, 40) if terminal.width() else _LEGACY_PAD
            lines = [terminal.shortened(line) for record in members for line in _listed(record, pad)]
            sections.append("\n".join([rule, terminal.bold(f"{policy.title} ({len(members)})"), rule, *lines]))
    return "\n\n".join(sections)


def hits(found: list[Hit], *, explain: bool = False) -> str:
    rows = [(hit.id, hit.kind, clock.local_day(hit.item.updated_at), _summary(hit)) for hit in found]
    lines = terminal.table(rows).split("\n") if rows else []
    pairs = zip(lines, found, strict=True)
    return "\n".join(f"{line}\n{_explanation(hit)}" if explain else line for line, hit in pairs)


def sessions(found: list[Record]) -> str:
    rows = (
        (it["session"], _value("at", it["updated_at"]), counted(it["messages"], "message"), it["agent"], it["opening"])
        for it in found
    )
    return terminal.table(list(rows))


def whole_item(record: Record) -> str:
    apart = ("id", "text", "details", "links", "revisions", "conflicts", "turns")
    fields = {name: value for name, value in record.items() if name not in apart}
    details = {_EXPLAINED.get(name, name): value for name, value in record.get("details", {}).items()}
    fields |= public(details)
    rows = [f"  {one_line(name):11} {_value(name, value)}" for name, value in fields.items()]
    parts = [terminal.bold(one_line(record["id"])), printable(record["text"]), "", *map(terminal.dim, rows)]
    sections = {
        "Links": [link(each) for each in record.get("links", ())],
        "Turns": [line for each in record.get("turns", ()) for line in _said(each)],
        "Proposed instead": [one_line(f"{each['text']} ({each['source']})") for each in record.get("conflicts", ())],
        "Earlier values": [
            f"{number}. {_value('at', past['updated_at'])}  {one_line(past['text'] + _marks(past))}"
            for number, past in enumerate(record.get("revisions", ()), 1)
        ],
    }
    for title, lines in sections.items():
        parts += ["", terminal.bold(title), *(f"  {line}" for line in lines)] if lines else []
    return "\n".join(parts)


def link(record: Record, pad: int = 0) -> str:
    return f"{one_line(record['source']):{pad}} --[{one_line(record['relation'])}]--> {one_line(record['target'])}"


def _said(message: Record) -> list[str]:
    head = f"{one_line(message.get('speaker', 'someone'))}, {_value('at', message['at'])} [{one_line(message['id'])}]"
    return [terminal.dim(head), *(f"  {line}" for line in printable(message["text"]).splitlines())]


def _listed(record: Record, pad: int) -> list[str]:
    if record["kind"] == "link":
        return [link(record, pad=30)]
    shown = {name: one_line(str(value)) for name, value in (record.get("details", {}) | record).items()}
    key, category, text = shown["id"], shown.get("category", ""), shown["text"]
    if record["kind"] == "episode":
        period = f" ({shown['period']})" if "period" in shown else ""
        head = f"▶ [{key}] {shown.get('title', '')}{period} [{shown.get('status', '')}] (Topic: {category})"
        return [head, f"  Narrative: {text}", *([f"  Stance:    {shown['stance']}"] if "stance" in shown else [])]
    if record["kind"] in ("event", "message"):
        category, text = shown.get("speaker", category), f"{_value('at', record['at'])} | {text}"
    elif record["kind"] == "procedure":
        text = shown.get("title", text)
    reasons = "".join(f" ({name.capitalize()}: {shown[name]})" for name in ("context", "why") if name in shown)
    return [f"{key:{pad}} | {category:12} | {text}{_marks(record)}{reasons}"]


def _marks(record: Record) -> str:
    marks = [record["status"]] if "status" in record else []
    if "ended" in record:
        marks.append(f"{record['ended']} {_value('at', record.get('ended_at', ''))}")
    elif "expires" in record:
        word = "expired" if clock.parse(record["expires"]) <= clock.now() else "until"
        marks.append(f"{word} {_value('at', record['expires'])}")
    return "".join(f" [{one_line(mark)}]" for mark in marks)


def _summary(hit: Hit) -> str:
    lead = hit.item.speaker or hit.item.title
    text = f"{lead}: {passage(hit, 300)}" if lead else passage(hit, 300)
    return f"(outdated) {text}" if "outdated" in hit.signals else text


def _explanation(hit: Hit) -> str:
    signals = " ".join(f"{value:+.2f} {name}" for name, value in hit.signals.items() if abs(value) >= 0.005)
    reason = f"; left out: {one_line(hit.left_out)}" if hit.left_out else ""
    score = f"{hit.score:.2f} = {signals.removeprefix('+') or 'no signal'}{reason}"
    return terminal.dim(f"    {score if hit.signals else 'leads every prompt'}")


def _value(name: str, value: Value) -> str:
    if name in (*TIMES, *ENDS) and isinstance(value, str) and value.endswith("Z"):
        return clock.local_time(clock.parse(value))
    return one_line(value if isinstance(value, str) else to_json(value))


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
    """Return a run's report. The tags BACKUP, STATS and SUCCESS are those of the legacy engine."""
    lines = [f"[{name.upper()}] {line}" for name, done in result["steps"].items() for line in _step(done)]
    before, after = map(_size, result["bytes"])
    lines.append(f"[STATS] {_figures(result['kinds'] | {'links': result['links']})}; {before} before, {after} now")
    lines += [f"[FAILED] {name}: {message}" for name, message in result["failed"].items()]
    if result["dry_run"]:
        lines.append("[DRY RUN] Nothing was written.")
    elif not result["failed"]:
        lines.append(f"[SUCCESS] Optimized in {result['seconds']} s.")
    return "\n".join(map(display.one_line, lines))


def status(result: Status) -> str:
    vectors, recall, last, kept = result["vectors"], result["recall_ms"], result["last_optimize"], result["backups"]
    newest = kept["newest"]
    rows = {
        "File": f"{result['path']}, {_size(result['bytes'])}",
        "Recording": "off for this process (AGY_MEMORY_OFF)" if result["off"] else recording(result["paused"]),
        "Items": f"{result['items']:,}, of which {result['active']:,} active, {result['dormant']:,} dormant",
        "Kinds": _figures(result["kinds"]),
        "Growth": _growth(result),
        "Links": f"{result['links']:,}, mean fan {result['mean_fan']}",
        "To review": _figure(result["to_review"]),
        "Model": _figures({**result["model"], "providers": result["model"]["providers"] or "not set"}),
        "Queue": _figures({"spooled": result["spooled"], **result["queue"]}),
        "Machines": machines(result["machines"]) or "no `sync` folder",
        "Cache": "entries: {entries:,}, hit rate: {hit_rate:.0%}".format_map(result["cache"]),
        "Vectors": "{embedded:,} of {items:,} items, by {model}".format_map(vectors) if vectors else "off",
        "Recall": _LATENCY.format_map(recall) if recall else "not measured yet",
        "Optimized": _last_optimize(last) if last else "never",
        "Backups": f"{kept['count']}, {_size(kept['bytes'])}, newest {_time(newest)}" if newest else "none",
    }
    return _aligned(list(rows.items()))


def machines(seen: list[Machine]) -> str:
    return ", ".join(f"{it['name']} ({it['id']}) last seen {_time(it['at'])} {it['error']}".strip() for it in seen)


def recording(pauses: list[Paused]) -> str:
    """Say where nothing is recorded. Conversations are only counted, as one that was never resumed stays paused."""
    places = [
        ("everywhere" if each["project"] == EVERY else f"in {each['project'] or 'no project'}")
        + (f" until {_time(each['until'])}" if each["until"] else "")
        for each in pauses
        if each["project"] is not None
    ]
    state = f"paused {', '.join(places)}" if places else "on"
    return state + (f"; conversations off the record: {len(pauses) - len(places)}" if len(pauses) > len(places) else "")


def doctor(results: list[Check]) -> str:
    table = _aligned([(f"{result['state']:7}  {result['check']}", result.get("message", "")) for result in results])
    is_fixable = any(result["state"] == "fixable" for result in results)
    return f"{table}\n`agy-memory doctor --fix` repairs what is fixable." if is_fixable else table


def _step(done: Record) -> Iterator[str]:
    if done:
        yield _figures({name: len(value) if name in _LISTS else value for name, value in done.items()})
    for name, describe in _LISTS.items():
        yield from list(filter(None, map(describe, done.get(name, []))))[:MOST_LISTED]


def _figures(figures: Mapping[str, object]) -> str:
    named = (f"{name.replace('_', ' ')}: {_figure(value)}" for name, value in figures.items() if value != "")
    return ", ".join(named) or "none"


def _figure(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"({_figures(value)})" if isinstance(value, dict) else f"{value:,}" if isinstance(value, int) else str(value)


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


def _time(iso: str) -> str:
    return clock.local_time(clock.parse(iso))


def _aligned(rows: list[tuple[str, str]]) -> str:
    """Align labels and texts. Unlike `terminal.table`, this cuts nothing: a message ends with its fix."""
    width = max(len(label) for label, _ in rows)
    return "\n".join(f"{label:{width}}  {display.one_line(text)}".rstrip() for label, text in rows)


def _growth(result: Status) -> str:
    months = ", ".join(f"{month['month']}: +{month['added']:,}" for month in result["growth"][-3:]) or "none"
    first = next(iter(result["sizes"]), None)
    return months + (f"; {_size(first['bytes'])} on {first['day']}" if first else "")


def _last_optimize(last: LastRun) -> str:
    failed = f"; failed: {', '.join(last['failed'])}" if last["failed"] else ""
    return f"{_time(last['at'])}, in {last['seconds']} s{failed}"


LONGEST_LABEL = 120  # bytes


def dot_graph(records: Iterable[Record]) -> Iterator[str]:
    """Yield the links of exported records, and their ends, as a graph in Graphviz's DOT language."""
    entities: set[Key] = set()
    names: dict[Key, str] = {}
    yield "digraph memory {\n"
    yield "  graph [rankdir=LR, overlap=false];\n"
    yield '  node [shape=box, style=rounded, fontname="Helvetica"];\n'
    yield '  edge [fontname="Helvetica", fontsize=10];\n'
    for record in records:
        if record["kind"] == "entity":
            entities.add((record["id"], record.get("project", "")))
        elif record["kind"] == "link":
            source, target = ends_of(record)
            for key in (source, target):
                if key not in names:
                    names[key] = f"n{len(names) + 1}"
                    shape = ", shape=ellipse" if key in entities else ""
                    yield f"  {names[key]} [label={_dot_label(*key)}{shape}];\n"
            yield f"  {names[source]} -> {names[target]} [label={_dot_label(record['relation'])}];\n"
    yield "}\n"


def _dot_label(*lines: str) -> str:
    """Quote a label. Graphviz reads backslash escapes and HTML entities even in a quoted string."""
    shown = (display.cut(display.one_line(line), LONGEST_LABEL) for line in lines if line)
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in shown)
    return '"' + "\\n".join(escaped) + '"'
