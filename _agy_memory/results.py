"""Declare the shapes of what the Python API returns and `--json` prints. To a caller they are plain dicts."""

from __future__ import annotations

from typing import TypedDict

from .item import Record


class Synced(TypedDict):
    messages: list[str]  # keys
    changes: list[Record]  # of knowledge, each with its `outcome`
    spooled: bool
    notice: str  # for the user: what came of a request to stop recording or to forget


class Named(TypedDict):
    kind: str
    project: str
    text: str  # its start


class _Forgotten(TypedDict):
    forgotten: list[str]
    reverted: list[str]
    messages: list[str]
    backups: int


class Forgotten(_Forgotten, total=False):
    mentions: list[str]
    items: dict[str, Named]  # in a dry run, what each of the keys holds


class Project(TypedDict):
    project: str
    items: int
    bytes: int  # of their texts
    last_used: str
    former_names: list[str]
    is_gone: bool  # it is known by a folder that is no longer there


class Paused(TypedDict):
    project: str | None  # "*" for everywhere
    session: str | None
    since: str
    until: str | None


class Session(TypedDict):
    session: str
    agent: str
    project: str
    messages: int
    items: int
    at: str
    updated_at: str
    opening: str
    title: str
    summary: str
    open: list[str]


class ImportedProject(TypedDict):
    project: str
    conversations: int  # that are new or have grown
    period: list[str]
    can_digest: bool  # not if all have only a file's trust


class Imported(TypedDict):
    outcomes: dict[str, int]
    kinds: dict[str, dict[str, int]]
    formats: dict[str, int]
    conversations: int
    period: list[str]
    projects: list[ImportedProject]
    skipped: list[str]
    problems: list[str]


class Exported(TypedDict):
    written: int
    unchanged: int
    removed: int
    kept: list[str]


class Restored(TypedDict):
    restored: str
    kept: str


class Aged(TypedDict):
    cooled: int
    historic: int


class LastRun(TypedDict):
    at: str
    seconds: float
    failed: list[str]


class Optimized(TypedDict):
    at: str
    seconds: float
    kinds: dict[str, int]
    links: int
    bytes: list[int]  # before and after
    dry_run: bool
    steps: dict[str, dict[str, object]]  # by step, its figures
    failed: dict[str, str]


class _Checked(TypedDict):
    check: str
    state: str


class Check(_Checked, total=False):
    message: str


class QueueFigures(TypedDict):
    waiting: int  # turns
    conversations: int
    set_aside: int
    last_error: str


class Digested(QueueFigures):
    planned: Plan
    calls: int
    changes: list[Record]


class Plan(TypedDict):
    conversations: int
    calls: int
    bytes: int


class Machine(TypedDict):
    id: str
    name: str
    at: str
    error: str


class Syncing(TypedDict):
    folder: str
    sent: int
    received: int
    waiting: list[str]  # the machines of which a file has not arrived whole
    machines: list[Machine]


class Shared(TypedDict):
    path: str
    added: list[str]  # each as its entry in the file
    removed: list[str]
    withheld: dict[str, str]  # by key, why


class ModelFigures(TypedDict):
    providers: str
    calls_today: int
    daily_cap: int
    bytes_today: int
    calls: int
    bytes: int


class CacheFigures(TypedDict):
    entries: int
    hits: int
    misses: int
    hit_rate: float


class Coverage(TypedDict):
    model: str
    embedded: int
    items: int


class Size(TypedDict):
    day: str
    bytes: int


class Month(TypedDict):
    month: str
    added: int
    items: int


class Latency(TypedDict):
    median: float
    slowest: float
    of: int


class Backups(TypedDict):
    count: int
    bytes: int
    newest: str | None


class Status(TypedDict):
    path: str
    items: int
    kinds: dict[str, int]
    bytes: int
    sizes: list[Size]
    growth: list[Month]
    active: int
    dormant: int
    links: int
    mean_fan: float
    to_review: int
    paused: list[Paused]
    off: bool  # for this process
    machines: list[Machine]
    spooled: int
    queue: QueueFigures
    model: ModelFigures
    cache: CacheFigures
    vectors: Coverage | None
    recall_ms: Latency | None
    last_optimize: LastRun | None
    backups: Backups
