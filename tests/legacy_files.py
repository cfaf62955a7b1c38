"""Databases as each generation of the AGY Memory Engine leaves them, built from the facts of its schema."""

import sqlite3
from contextlib import closing

STAMP = "updated_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP"
WHEN = "2025-03-04 05:06:07"
GENERATIONS = ["early G1", "G1", "G2", "G3"]


def indexed(table, columns):
    new = ", ".join(f"new.{column}" for column in columns.split(", "))
    return f"""
        CREATE VIRTUAL TABLE IF NOT EXISTS {table}_fts USING fts5({columns});
        CREATE TRIGGER IF NOT EXISTS trg_{table}_ai AFTER INSERT ON {table}
        BEGIN INSERT INTO {table}_fts VALUES ({new}); END;"""


G1 = f"""CREATE TABLE IF NOT EXISTS memories (id TEXT PRIMARY KEY, category TEXT, fact TEXT NOT NULL, keywords TEXT,
    {STAMP}); {indexed("memories", "id, category, fact, keywords")}"""
G2 = f"""{G1}
    CREATE TABLE IF NOT EXISTS episodes (id TEXT PRIMARY KEY, topic TEXT NOT NULL, title TEXT NOT NULL, period TEXT,
        status TEXT DEFAULT 'active', narrative TEXT NOT NULL, entities TEXT, stance TEXT, keywords TEXT, {STAMP});
    CREATE TABLE IF NOT EXISTS learnings (id TEXT PRIMARY KEY, category TEXT, insight TEXT NOT NULL, context TEXT,
        keywords TEXT, {STAMP});
    CREATE TABLE IF NOT EXISTS entity_links (source_id TEXT NOT NULL, target_id TEXT NOT NULL, relation TEXT NOT NULL,
        PRIMARY KEY (source_id, target_id, relation));
    {indexed("episodes", "id, topic, title, narrative")} {indexed("entity_links", "source_id, target_id, relation")}"""
LAYERS = f"""
    INSERT INTO episodes VALUES ('nas', 'infra', 'NAS move', 'spring', 'monitoring', 'Moving the shares to TrueNAS',
        'Ann, TrueNAS', 'hopeful', 'storage', '{WHEN}');
    INSERT INTO learnings VALUES ('nas', 'ops', 'Scrub monthly', 'after a bad disk', 'zfs', '{WHEN}');
    INSERT INTO entity_links VALUES ('service.immich', 'nas', 'hosted_on');"""
# The vec0 table is declared as sqlite-vec leaves it. Without the extension it can be neither read nor dropped.
G3 = f"""
    CREATE TABLE consolidation_log (id INTEGER PRIMARY KEY AUTOINCREMENT, timestamp TIMESTAMP, action TEXT NOT NULL,
        category TEXT, target_id TEXT NOT NULL, merged_ids TEXT NOT NULL, diff_summary TEXT, rationale TEXT);
    INSERT INTO consolidation_log VALUES (1, '{WHEN}', 'merge', 'infra', 'nas', '["old"]', '{{"old": "x"}}', 'twins');
    CREATE TABLE entity_revisions (entity_type TEXT, entity_id TEXT, revision INTEGER);
    CREATE TRIGGER rev_memories_ad AFTER DELETE ON memories
    BEGIN INSERT INTO entity_revisions VALUES ('memories', old.id, 1); END;
    CREATE TRIGGER trg_vec_memories_ad AFTER DELETE ON memories BEGIN DELETE FROM vec_memories WHERE id = old.id; END;
    CREATE TABLE vec_memories_rowids (rowid INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE NOT NULL);
    INSERT INTO vec_memories_rowids VALUES (1, 'nas');
    PRAGMA writable_schema = ON;
    INSERT INTO sqlite_master VALUES ('table', 'vec_memories', 'vec_memories', 0,
        'CREATE VIRTUAL TABLE vec_memories USING vec0(id TEXT PRIMARY KEY, embedding float[384])');
    PRAGMA user_version = 212;"""


def create(path, generation="G2"):
    """It holds the key `nas` in every layer that the generation has."""
    if generation == "early G1":
        script = f"CREATE TABLE memories (id TEXT PRIMARY KEY, category TEXT, fact TEXT NOT NULL, {STAMP});"
        script += f"INSERT INTO memories VALUES ('nas', 'infra', 'The NAS is at 10.0.0.5', '{WHEN}');"
    else:
        script = G1 if generation == "G1" else G2 + LAYERS
        script += f"INSERT INTO memories VALUES ('nas', 'infra', 'The NAS is at 10.0.0.5', 'synology', '{WHEN}');"
    path.parent.mkdir(exist_ok=True)
    execute(path, "PRAGMA journal_mode = WAL;" + script + (G3 if generation == "G3" else ""))


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
