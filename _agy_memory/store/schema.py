"""Define the file format. Released migrations never change: a new format is a new script at the end of MIGRATIONS."""

from __future__ import annotations

import sqlite3

from ..errors import AgyMemoryError

APPLICATION_ID = 0x4147594D  # "AGYM"
FIRST_VERSION = 1000  # the legacy engine refuses versions above its own 212, and so leaves our files alone
EMPTY, LEGACY = -1, 0  # what `version_of` says of files that are not ours yet
BLOCK = 1_024  # neighbouring items whose vectors' signs share a row
STALE = "stale_index"  # the state that names the last row whose terms an earlier format made

# The indexes hold terms that `text.terms` made, so their tokenizer only splits at spaces. They keep neither text
# nor positions: they list who holds a term, and ranking happens in Python.
_INDEX = """USING fts5(terms, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '._-:/@#+~%'")"""

_FORMAT_1000 = f"""
CREATE TABLE items (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL, id TEXT NOT NULL, project TEXT NOT NULL,
    category TEXT NOT NULL, title TEXT NOT NULL, keywords TEXT NOT NULL, status TEXT NOT NULL,
    importance REAL NOT NULL, confidence REAL NOT NULL, pinned INTEGER NOT NULL,
    source TEXT NOT NULL, agent TEXT NOT NULL, session TEXT NOT NULL, position INTEGER NOT NULL, speaker TEXT NOT NULL,
    at REAL NOT NULL, updated_at REAL NOT NULL, details TEXT NOT NULL, text TEXT NOT NULL,
    UNIQUE (id, project)
);
CREATE INDEX items_by_time ON items (kind, at);
CREATE INDEX items_by_session ON items (session, position) WHERE session != '';
CREATE INDEX items_standing ON items (pinned DESC, id)
    WHERE pinned OR category IN ('preference', 'preferences', 'rule');

CREATE TABLE revisions (item INTEGER NOT NULL, updated_at REAL NOT NULL, record TEXT NOT NULL);
CREATE INDEX revisions_by_item ON revisions (item, updated_at);
CREATE TABLE conflicts (  -- values that were proposed for an item, and not trusted enough to replace its own
    item INTEGER NOT NULL, text TEXT NOT NULL, source TEXT NOT NULL, at REAL NOT NULL
);
CREATE INDEX conflicts_by_item ON conflicts (item);
CREATE TABLE links (
    source INTEGER NOT NULL, target INTEGER NOT NULL, relation TEXT NOT NULL, PRIMARY KEY (source, target, relation)
) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target, relation = 'mentions');
CREATE TABLE names (  -- what each entity is called, as terms, so that a text's entities are found without a scan
    name TEXT NOT NULL, item INTEGER NOT NULL, PRIMARY KEY (name, item)
) WITHOUT ROWID;
CREATE INDEX names_by_item ON names (item);
CREATE TABLE forgotten (hash TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;

CREATE VIRTUAL TABLE knowledge {_INDEX};
CREATE VIRTUAL TABLE history {_INDEX};
CREATE TABLE indexed (item INTEGER PRIMARY KEY, length INTEGER NOT NULL, terms TEXT NOT NULL);
CREATE TABLE totals (layer TEXT PRIMARY KEY, items INTEGER NOT NULL, length INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE terms (  -- how many items hold each term, which FTS5 can only tell by walking them all
    term TEXT PRIMARY KEY, knowledge INTEGER NOT NULL, history INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE spellings (word TEXT PRIMARY KEY, backwards TEXT NOT NULL, items INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX spellings_by_end ON spellings (backwards);
CREATE TABLE replaced (  -- terms that a fact held in the past, by which outdated messages are known
    term TEXT NOT NULL, item INTEGER NOT NULL, PRIMARY KEY (term, item)
) WITHOUT ROWID;
CREATE INDEX replaced_by_item ON replaced (item);

CREATE TABLE usage (  -- `uses` is a summary of constant size, `last` the time of the last full one
    item INTEGER PRIMARY KEY, uses TEXT NOT NULL, last REAL NOT NULL, utility REAL NOT NULL
);
CREATE INDEX usage_by_time ON usage (last);
CREATE TABLE associations (
    item INTEGER NOT NULL, other INTEGER NOT NULL, strength REAL NOT NULL, at REAL NOT NULL, PRIMARY KEY (item, other)
) WITHOUT ROWID;
CREATE INDEX associations_by_other ON associations (other);
CREATE TABLE recalled (  -- what a conversation was given: `shown` is that value's updated_at, 0 once compacted away
    session TEXT NOT NULL, item INTEGER NOT NULL, at REAL NOT NULL, matched REAL NOT NULL, shown REAL NOT NULL,
    PRIMARY KEY (session, item)
) WITHOUT ROWID;
CREATE INDEX recalled_by_item ON recalled (item);
CREATE TABLE vectors (  -- `vector` has a byte for each number, and `signs` a bit
    item INTEGER PRIMARY KEY, model TEXT NOT NULL, layer TEXT NOT NULL, hash BLOB NOT NULL,
    signs BLOB NOT NULL, scale REAL NOT NULL, vector BLOB NOT NULL
);
CREATE TABLE signs (  -- the vectors' signs again, in blocks of neighbouring items so that a new process reads few rows
    model TEXT NOT NULL, layer TEXT NOT NULL, block INTEGER NOT NULL, items BLOB NOT NULL, signs BLOB NOT NULL,
    PRIMARY KEY (model, layer, block)
);

CREATE TABLE queue (  -- turns that wait for a model: `item` is the user's message, `reply` the assistant's
    n INTEGER PRIMARY KEY AUTOINCREMENT, item INTEGER NOT NULL, reply INTEGER, providers TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0, not_before REAL NOT NULL DEFAULT 0, error TEXT NOT NULL DEFAULT ''
);
CREATE TABLE cache (hash TEXT PRIMARY KEY, expires REAL NOT NULL, reply TEXT NOT NULL);
CREATE TABLE scratch (  -- what a conversation's hooks keep between calls; may quote any item, so forget empties it
    session TEXT NOT NULL, name TEXT NOT NULL, at REAL NOT NULL, value TEXT NOT NULL, PRIMARY KEY (session, name)
);
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
"""

_FORMAT_1001 = f"""
CREATE INDEX messages_by_project ON items (project, at, session, speaker, kind) WHERE kind = 'message';
CREATE INDEX events_by_type ON items (category, project, at) WHERE kind = 'event';
CREATE TABLE former_keys (  -- those that were merged away, each with the item that it leads to
    id TEXT NOT NULL, project TEXT NOT NULL, item INTEGER NOT NULL, PRIMARY KEY (id, project)
) WITHOUT ROWID;
CREATE INDEX former_keys_by_item ON former_keys (item);
INSERT OR IGNORE INTO former_keys SELECT value, project, n FROM items, json_each(details, '$._merged')
    WHERE instr(details, '"_merged"') AND category != 'action' AND type = 'text';
CREATE TABLE project_names (  -- each name that a project has had, with the mark of the checkout that bore it
    name TEXT NOT NULL, mark TEXT NOT NULL, project TEXT NOT NULL, since REAL NOT NULL, PRIMARY KEY (name, mark)
) WITHOUT ROWID;
CREATE TABLE handed (  -- what the agent was given in a conversation, and when
    session TEXT NOT NULL, at REAL NOT NULL, item INTEGER NOT NULL, PRIMARY KEY (session, at, item)
) WITHOUT ROWID;
CREATE INDEX handed_by_item ON handed (item);
CREATE TABLE pauses (  -- the times in which a project or a conversation was not recorded
    scope TEXT NOT NULL, name TEXT NOT NULL, began REAL NOT NULL, ended REAL NOT NULL, PRIMARY KEY (scope, name, began)
) WITHOUT ROWID;
ALTER TABLE forgotten ADD COLUMN reason TEXT NOT NULL DEFAULT 'item';
CREATE INDEX forgotten_values ON forgotten (at) WHERE reason = 'value';
UPDATE forgotten SET reason = 'retired', hash = substr(hash, 9) WHERE hash GLOB 'retired:*';
INSERT INTO scratch SELECT '', name, 0, value FROM state;
DROP TABLE state;
CREATE TABLE state (  -- filled by copying, since renaming a table fails beside the legacy engine's triggers
    session TEXT NOT NULL, name TEXT NOT NULL, at REAL NOT NULL, value TEXT NOT NULL, PRIMARY KEY (session, name)
);
INSERT INTO state SELECT * FROM scratch;
DROP TABLE scratch;
INSERT INTO state SELECT '', '{STALE}', 0, n FROM items ORDER BY n DESC LIMIT 1
"""
# The tables are made anew, so that `text` stays the last column. `upgrade.fill_columns` does the rest.
# Turns that waited only for agy leave the queue: it was used unasked.
_FORMAT_1002 = f"""
CREATE TABLE earlier_items AS SELECT * FROM items;
UPDATE sqlite_sequence SET name = 'earlier_items' WHERE name = 'items';
DROP TABLE items;
CREATE TABLE items (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL, id TEXT NOT NULL, project TEXT NOT NULL,
    category TEXT NOT NULL, title TEXT NOT NULL, keywords TEXT NOT NULL, status TEXT NOT NULL,
    importance REAL NOT NULL, confidence REAL NOT NULL, pinned INTEGER NOT NULL,
    source TEXT NOT NULL, origin TEXT NOT NULL, learned_in TEXT NOT NULL, branch TEXT NOT NULL,
    agent TEXT NOT NULL, session TEXT NOT NULL, position INTEGER NOT NULL, speaker TEXT NOT NULL,
    at REAL NOT NULL, updated_at REAL NOT NULL, expires REAL, ended TEXT NOT NULL, ended_at REAL,
    details TEXT NOT NULL, text TEXT NOT NULL,
    UNIQUE (id, project)
);
UPDATE sqlite_sequence SET name = 'items' WHERE name = 'earlier_items';
INSERT INTO items SELECT
    n, kind, id, project, category, title, keywords, status, importance, confidence, pinned, source, 'user', '', '',
    agent, session, position, speaker, at, updated_at, NULL, '', NULL, details, text
    FROM earlier_items;
DROP TABLE earlier_items;
CREATE INDEX items_by_time ON items (kind, at);
CREATE INDEX items_by_session ON items (session, position) WHERE session != '';
CREATE INDEX items_standing ON items (pinned DESC, id)
    WHERE pinned OR category IN ('preference', 'preferences', 'rule');
CREATE INDEX messages_by_project ON items (project, at, session, speaker, kind) WHERE kind = 'message';
CREATE INDEX events_by_type ON items (category, project, at) WHERE kind = 'event';
CREATE INDEX forgotten_by_time ON forgotten (at);
CREATE TABLE conversations (  -- `name` is what the other tables call `session`: its `id`, unless another has that
    n INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE, id TEXT NOT NULL, host TEXT NOT NULL, project TEXT NOT NULL, active_at REAL NOT NULL,
    title TEXT NOT NULL DEFAULT '', summary TEXT NOT NULL DEFAULT '', open TEXT NOT NULL DEFAULT '[]',
    read_to INTEGER NOT NULL DEFAULT 0  -- the position of the last prompt that a digest has read
);
CREATE TABLE branches (  -- each one's last commit, and whether that had arrived in the commit `seen_from`; '*' for all
    project TEXT NOT NULL, name TEXT NOT NULL, tip TEXT NOT NULL,
    seen_from TEXT NOT NULL DEFAULT '', has_arrived INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (project, name)
) WITHOUT ROWID;
CREATE TABLE changes (  -- for `sync`, as `store.changes` describes them
    n INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, id TEXT NOT NULL, project TEXT NOT NULL,
    rest TEXT NOT NULL, at REAL NOT NULL, is_gone INTEGER NOT NULL, is_unsent INTEGER NOT NULL,
    UNIQUE (kind, id, project, rest)
);
CREATE INDEX changes_unsent ON changes (n) WHERE is_unsent;
INSERT OR IGNORE INTO state VALUES ('', 'salt', 0, json_quote(hex(randomblob(8))));
CREATE INDEX queue_by_item ON queue (item);
DELETE FROM queue WHERE providers GLOB '[[][[]"agy"*' AND NOT instr(providers, '], [');
CREATE INDEX conversations_by_id ON conversations (id);
CREATE INDEX conversations_by_time ON conversations (project, active_at);
CREATE INDEX conversations_by_activity ON conversations (active_at);
ALTER TABLE handed ADD COLUMN shown REAL NOT NULL DEFAULT 0;
CREATE TABLE earlier_pauses AS SELECT * FROM pauses;
DROP TABLE pauses;
CREATE TABLE pauses (  -- as `store.pauses` describes them
    scope TEXT NOT NULL, name TEXT NOT NULL, began REAL NOT NULL, ended REAL NOT NULL,
    host TEXT NOT NULL, place TEXT NOT NULL, mark TEXT NOT NULL, seen REAL NOT NULL, PRIMARY KEY (scope, name, began)
) WITHOUT ROWID;
INSERT OR IGNORE INTO pauses SELECT scope, name, max(began, 0), ended, iif(scope = 'project', '', '*'), '', '', began
    FROM earlier_pauses;
DROP TABLE earlier_pauses;
INSERT OR REPLACE INTO state SELECT '', '{STALE}', 0, n FROM items ORDER BY n DESC LIMIT 1
"""


# Every column that names an item's row, other than the index's: these rows go when the item goes.
REFERENCES = {
    "links": ("source", "target"),
    "associations": ("item", "other"),
    **dict.fromkeys(("queue", "former_keys", "handed", "revisions", "conflicts", "replaced"), ("item",)),
    **dict.fromkeys(("usage", "recalled", "vectors", "names"), ("item",)),
}


def _has_table(connection: sqlite3.Connection, name: str) -> bool:
    return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


# A migration that changes what `text.terms` makes sets STALE: `upgrade.catch_up` renews the terms from that row down.
MIGRATIONS = [_FORMAT_1000, _FORMAT_1001, _FORMAT_1002]
VERSION = FIRST_VERSION + len(MIGRATIONS) - 1


def version_of(connection: sqlite3.Connection, path: str) -> int:
    """Return the file's format version, EMPTY or LEGACY. Raise if we must not touch it."""
    owner, version = connection.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if owner == APPLICATION_ID and version > VERSION:
        newer = f"{path} has format {version}, from a newer agy-memory"
        raise AgyMemoryError(f"{newer}; this one reads up to {VERSION}. Upgrade agy-memory.")
    if owner == APPLICATION_ID and version < FIRST_VERSION:  # the legacy engine's `migrate` sets its own, unasked
        return FIRST_VERSION + _has_table(connection, "pauses") + _has_table(connection, "conversations")
    if owner == APPLICATION_ID:
        return int(version)
    if not owner and not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        return EMPTY
    columns = {name for (name,) in connection.execute("SELECT name FROM pragma_table_info('memories')")}
    if not owner and {"id", "category", "fact"} <= columns:
        return LEGACY
    raise AgyMemoryError(f"{path} is another program's database. Name a different file with --db or AGY_MEMORY_DB.")


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Bring a file from `version` to the current format, inside the caller's transaction."""
    for migration in MIGRATIONS[max(version - FIRST_VERSION + 1, 0) :]:
        for statement in migration.split(";\n"):  # executescript would commit
            connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {VERSION}")
