"""Lay records out as the pages of a memory folder, and write it.

Replaced values stay out, because an agent reads these files as they are. A decision keeps its past: a choice that
failed is a warning. In place of its messages and routine steps, the journal has each conversation's story.
"""

from __future__ import annotations

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ... import clock
from ...errors import AgyMemoryError
from ...files import write_whole
from ...item import POLICIES, STANDING_CATEGORIES, Detail, Item, Key, Origin, Record
from ...records import ends_of, hex_hash
from ...results import Exported
from ...text import display
from . import entries

INDEX = "MEMORY.md"
FOLDERS = ("core", "semantic", "procedural", "journal")
INDEX_LINES, INDEX_BYTES = 200, 25_000  # what Claude Code reads of a MEMORY.md
LONGEST_SUMMARY = 200  # bytes of an item in the index
LONGEST_NAME, DEEPEST_PATH = 60, 8  # bytes of a file's name, and folders

_CORE = {  # by page, the categories of the facts and learnings on it
    "identity": ("identity", "persona"),
    "profile": ("profile", "user", "personal"),
    "preferences": STANDING_CATEGORIES,
    "lessons": (),
    "strategies": ("strategy", "strategies"),
}
_PAGE_OF_KIND = {
    "learning": "core/lessons",
    "decision": "semantic/decisions",
    "episode": "semantic/episodes",
    "entity": "semantic/entities",
}
_MORE = "- … and {} more, on the pages of this folder."

_SEAL = re.compile(r"^<!-- Exported by agy-memory, seal \w{16} -->$\n?", re.MULTILINE)


class DayStory(NamedTuple):
    """Hold a conversation's story on one day, as texts by label."""

    day: str
    heading: str
    project: str
    fields: dict[str, str]


class Folder:
    def __init__(self, records: Iterable[Record], stories: Iterable[DayStory] = ()) -> None:
        self._stories: dict[str, list[DayStory]] = defaultdict(list)
        self._pages: dict[str, list[Record]] = {f"core/{name}": [] for name in _CORE}
        self._page_of: dict[Key, str] = {}
        self._links: dict[Key, list[Record]] = defaultdict(list)
        for story in (story for story in stories if story.fields):
            self._stories[f"journal/{story.day}"].append(story)
            self._pages.setdefault(f"journal/{story.day}", [])
        for record in records:
            if record["kind"] == "link":
                self._links[ends_of(record)[0]].append(record)
            elif record["kind"] in POLICIES and record["kind"] != "message" and not Item(**record).is_routine:
                page = _page(record)
                if record["kind"] == "procedure" and page in self._pages:  # two keys can have one file name
                    page += f"-{hex_hash(*_key(record))[:12]}"
                self._page_of[_key(record)] = page
                omitted = ("conflicts",) if record["kind"] == "decision" else ("conflicts", "revisions")
                self._pages.setdefault(page, []).append({name: record[name] for name in record if name not in omitted})

    def files(self) -> Iterator[tuple[str, str]]:
        """Yield each file's path below the folder, and its text."""
        yield INDEX, self._index()
        for page, records in self._pages.items():
            if page.startswith("procedural/"):
                yield f"{page}.md", entries.written(self._with_links(records[0]), entries.DOCUMENT)
            else:
                records.sort(key=lambda each: (clock.parse(each["at"]) if each["kind"] == "event" else 0, *_key(each)))
                title = f"# {page.partition('/')[2].capitalize()}\n"
                yield f"{page}.md", "\n".join([title, *map(_story, self._stories[page]), *map(self._section, records)])

    def _section(self, record: Record) -> str:
        record, heading = self._with_links(record), record["id"]
        if record["kind"] == "event":
            time = clock.local_time(clock.parse(record["at"])).partition(" ")[2]
            category = record.get("category", "event")
            heading = category if time.startswith("00:00") else f"{time} · {category}"
        links = (
            f"{entries.as_words(link['relation'])} {self._reference((link['target'], link.get('target_project', '')))}"
            for link in record.get("links", ())
        )
        outcomes = {past["text"]: past.get("status", "pending") for past in record.get("revisions", ())}
        earlier = (entries.as_words(f"{it} ({status})") for it, status in outcomes.items() if it != record["text"])
        remarks = [(entries.EARLIER, "; ".join(earlier)), (entries.LINKS, ", ".join(links))]
        return f"## {entries.as_words(heading)}\n\n{entries.written(record, entries.SECTION, remarks)}"

    def _with_links(self, record: Record) -> Record:
        links = [
            {name: link[name] for name in ("relation", "target", "target_project") if name in link}
            for link in self._links.get(_key(record), ())
            if ends_of(link)[1] in self._page_of
        ]
        return record | {"links": links} if links else record

    def _reference(self, key: Key) -> str:
        """Return a link as Obsidian writes it."""
        page, name = self._page_of[key], display.one_line(re.sub(r"[][#|^<\\]", " ", key[0]))
        anchor = f"#{name}" if page.startswith(("core/", "semantic/")) else ""
        return f"[[{page}{anchor}|{display.cut(name, LONGEST_NAME)}]]"

    def _index(self) -> str:
        """Return the leading items, then the pages, then other knowledge, for as long as there is room."""
        records = [record for members in self._pages.values() for record in members]
        records.sort(key=lambda each: (-each.get("importance", 0.5), -clock.parse(each["updated_at"]), *_key(each)))
        first = sorted(filter(_precedence, records), key=_precedence, reverse=True)
        others = [each for each in records if each["kind"] not in ("event", "entity") and not _precedence(each)]
        pages = sorted(page for page in self._pages if page.startswith(("core/", "semantic/")))
        days = sorted(page for page in self._pages if page.startswith("journal/"))[-7:]
        sections = {
            "First of all": map(self._summary, first),
            "Pages": (
                f"- [[{page}]] ({len(self._pages[page]) + len(self._stories[page])})"
                for page in [*pages[:40], *reversed(days)]
            ),
            "More": map(self._summary, others),
        }
        lines = ["# Memory", "", "An index of this folder. Notes that you add below its last line are imported."]
        room, shown = INDEX_BYTES - 500, 0  # less the opening, the closing note and the seal
        for title, summaries in sections.items():
            for place, summary in enumerate(summaries):
                added = [summary] if place else ["", f"## {title}", "", summary]
                cost = display.size("\n".join(added)) + 1
                if cost > room or len(lines) + len(added) > INDEX_LINES - 3:
                    return "\n".join([*lines, _MORE.format(len(first) + len(others) - shown), ""])
                lines, room, shown = lines + added, room - cost, shown + (title != "Pages")
        return "\n".join([*lines, ""])

    def _summary(self, record: Record) -> str:
        text = record["text"]
        if title := record.get("title"):
            text = title if record["kind"] == "procedure" else f"{title}: {text}"
        status = f" ({record['status']})" if record["kind"] == "decision" and "status" in record else ""
        summary = display.cut(display.one_line(text[: 2 * LONGEST_SUMMARY]), LONGEST_SUMMARY)
        return f"- {self._reference(_key(record))}: {entries.as_words(summary + status)}"


def file_name(text: str) -> str:
    """Return a name that is harmless on any file system, and that no other differs from by case alone."""
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", text[:1_000]).casefold())
    return "-".join(words).encode()[:LONGEST_NAME].decode(errors="ignore") or "unnamed"


def sealed(path: str, text: str) -> str:
    """Return a page with its checksum. The path counts, so a copy under another name is the user's."""
    return f"{text}\n<!-- Exported by agy-memory, seal {hex_hash(path, text)[:16]} -->\n"


def has_intact_seal(path: str, content: str) -> bool:
    return content == sealed(path, content.removesuffix("\n").rpartition("\n")[0])


def around_seal(content: str) -> tuple[str, str] | None:
    """Return what stands before the seal and what was added after it; None if there is no seal."""
    seals = list(_SEAL.finditer(content))
    return (content[: seals[-1].start()], content[seals[-1].end() :]) if seals else None


def _story(story: DayStory) -> str:
    fields = {"Project": story.project} | story.fields
    lines = "".join(f"- **{label}:** {entries.as_words(text)}\n" for label, text in fields.items() if text)
    return f"## {entries.as_words(story.heading.partition(' ')[2])}\n\n{lines}\n{entries.ONLY_SHOWN}\n"


def _page(record: Record) -> str:
    kind, category = record["kind"], record.get("category", "").partition("/")[0]
    if kind == "event":
        return f"journal/{clock.local_day(clock.parse(record['at']))}"
    if kind == "procedure":
        names = [file_name(part) for part in record["id"].split("/", DEEPEST_PATH) if part.strip(". ")]
        return "/".join(["procedural", *(names or ["unnamed"])])
    if kind == "decision" and record.get("status") == "success":
        return "core/strategies"
    for name, categories in _CORE.items() if kind in ("fact", "learning") else ():
        if category in categories:
            return f"core/{name}"
    return _PAGE_OF_KIND.get(kind) or f"semantic/{file_name(category or 'general')}"


def _key(record: Record) -> Key:
    return record["id"], record.get("project", "")


def _precedence(record: Record) -> int:
    """Rank pinned items first, then promoted ones, then standing preferences. The rest get 0."""
    is_the_users = record.get("origin", Origin.USER) in (Origin.USER, Origin.QUOTED)
    is_standing = record.get("category") in STANDING_CATEGORIES and is_the_users
    marks = (record.get("pinned"), record.get("details", {}).get(Detail.PROMOTED), is_standing)
    return next((len(marks) - place for place, mark in enumerate(marks) if mark), 0)


def write(records: Iterable[Record], folder: str | os.PathLike[str], stories: Iterable[DayStory] = ()) -> Exported:
    """Write the folder. Only files that we wrote, and that nobody has edited since, are replaced or removed."""
    root = Path(folder).expanduser().resolve()
    if root.exists() and not root.is_dir():
        raise AgyMemoryError(f"{root} is a file. Name a folder, or one that does not exist yet.")
    report: Exported = {"written": 0, "unchanged": 0, "removed": 0, "kept": []}
    current = set()
    for name, text in Folder(records, stories).files():
        current.add(name)
        path, content = root / name, sealed(name, text)
        present = _content(path)
        if present == content:
            report["unchanged"] += 1
        elif present is None or has_intact_seal(name, present):
            write_whole(path, content.encode(), durable=False)  # it can be exported again
            report["written"] += 1
        else:
            report["kept"].append(name)
    for path in [path for name in FOLDERS for path in (root / name).rglob("*.md")]:
        name = path.relative_to(root).as_posix()
        if name not in current and has_intact_seal(name, _content(path) or ""):  # its items have gone
            path.unlink()
            report["removed"] += 1
    return report


def _content(path: Path) -> str | None:
    """Return a file's text; None if the place is free, and empty if it is behind a link or is no file."""
    if os.path.realpath(path) != str(path) or any(folder.is_file() for folder in path.parents):
        return ""
    if not os.path.lexists(path):
        return None
    return path.read_bytes().decode(errors="replace") if path.is_file() else ""
