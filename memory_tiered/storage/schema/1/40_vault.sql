-- The Obsidian folder. A page is an entry's id, or a name such as "home" or "day:2026-03-04".

-- The person's own part of a page. This is knowledge; the other tables here are bookkeeping.
CREATE TABLE own_notes (
    page       TEXT PRIMARY KEY,
    entry      TEXT REFERENCES entries ON DELETE CASCADE,
    project    TEXT REFERENCES projects ON DELETE CASCADE,
    text       TEXT NOT NULL,
    properties TEXT NOT NULL,           -- YAML lines for the front matter
    tags       TEXT NOT NULL,           -- JSON array
    aliases    TEXT NOT NULL            -- JSON array
) WITHOUT ROWID;
CREATE INDEX own_notes_by_entry ON own_notes (entry);

-- The files that we wrote. A row outlives a forgotten entry until its file is gone, so it holds only hashes.
CREATE TABLE vault_files (
    page   TEXT PRIMARY KEY,
    place  TEXT NOT NULL,               -- of the file's path
    moved  INTEGER NOT NULL,            -- the person chose that path
    stamp  TEXT NOT NULL,               -- its size and times when we last looked
    digest TEXT NOT NULL,               -- of all that we wrote
    mark   TEXT NOT NULL,               -- of the entry's text and of the rest of the body, as the note records them
    lines  BLOB NOT NULL                -- of each line, to tell the lines that a person added
) WITHOUT ROWID;

-- Which page links to which, so that a change rewrites only the pages that show it.
CREATE TABLE vault_links (
    page   TEXT NOT NULL,
    target TEXT NOT NULL,
    PRIMARY KEY (page, target)
) WITHOUT ROWID;
CREATE INDEX vault_links_by_target ON vault_links (target);

-- The notes in the vault's inbox that have become lessons. Hashes again, so that a forgotten one stays out.
CREATE TABLE vault_inbox (
    place     TEXT PRIMARY KEY,
    digest    TEXT NOT NULL,            -- of its text when it was last taken
    entry     TEXT NOT NULL,            -- for messages to the person
    entry_key TEXT NOT NULL             -- tells a forgotten lesson from one that a restore took back
) WITHOUT ROWID;
