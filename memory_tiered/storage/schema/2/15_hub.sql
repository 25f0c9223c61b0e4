-- One memory on several machines. Without a hub these tables stay empty, and these columns keep their defaults.

ALTER TABLE entries ADD COLUMN machine TEXT NOT NULL DEFAULT '';        -- where it was made; '' until it is first sent
ALTER TABLE versions ADD COLUMN machine TEXT NOT NULL DEFAULT '';
ALTER TABLE versions ADD COLUMN mark TEXT NOT NULL DEFAULT '';          -- it stays when a merge changes the number
ALTER TABLE versions ADD COLUMN rewritten INTEGER NOT NULL DEFAULT 0;   -- how often an erasure has changed its words
ALTER TABLE projects ADD COLUMN key TEXT;                               -- the same on every machine, under any name
ALTER TABLE projects ADD COLUMN first_commit TEXT;                      -- '' if unknown; NULL if no machine has a folder

CREATE TABLE machines (
    name  TEXT PRIMARY KEY,
    lends INTEGER NOT NULL DEFAULT 0,   -- another machine's model may read its sessions
    gone  INTEGER NOT NULL DEFAULT 0,   -- it left, or was struck off
    own   INTEGER NOT NULL DEFAULT 0    -- it is this machine, or the one that this was copied from
) WITHOUT ROWID;

-- The numbers that only one machine gives out, in each tier.
CREATE TABLE id_blocks (
    first   INTEGER PRIMARY KEY,
    last    INTEGER NOT NULL,
    machine TEXT NOT NULL
);

-- What is left of this machine's blocks.
CREATE TABLE id_ranges (
    tier TEXT NOT NULL,
    next INTEGER NOT NULL,
    last INTEGER NOT NULL,
    PRIMARY KEY (tier, last)
);

-- The ids that this store's entries had before it joined. Its older transcripts still show them.
CREATE TABLE former_ids (
    old   TEXT PRIMARY KEY,
    new   TEXT NOT NULL,
    until TEXT NOT NULL
) WITHOUT ROWID;

-- The seals that each machine has set. A mark is a project's key, or a hash of its remote.
CREATE TABLE shared_seals (
    mark    TEXT NOT NULL,
    machine TEXT NOT NULL,
    PRIMARY KEY (mark, machine)
) WITHOUT ROWID;

-- Entries that another machine took into a seal. One that was written here stays, and is not sent again.
CREATE TABLE hub_withdrawn (
    entry TEXT PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    mark  TEXT NOT NULL
) WITHOUT ROWID;

-- What is known of each of the hub's documents. There is no text here.
CREATE TABLE hub_documents (
    key    BLOB PRIMARY KEY,
    stamp  INTEGER,                     -- of the record that the hub has; NULL if it has none
    edition INTEGER NOT NULL,           -- it rises with each change of the document
    agreed BLOB,                        -- a digest of the hub's content when it was last taken or sent; NULL for none
    sent   BLOB                         -- a digest of what a push held whose answer has not come
) WITHOUT ROWID;

-- Records that were fetched and not yet taken in, still encrypted.
CREATE TABLE hub_inbox (
    key      BLOB NOT NULL UNIQUE,
    kind     TEXT NOT NULL,
    revision INTEGER NOT NULL,
    data     BLOB NOT NULL
);
CREATE INDEX hub_inbox_by_kind ON hub_inbox (kind);

-- The documents that may have changed here. Triggers fill it, and they exist only while the store has a hub.
CREATE TABLE hub_outbox (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    kind     TEXT NOT NULL,
    name     TEXT NOT NULL,             -- JSON array: the values of the row's key
    UNIQUE (kind, name)
);
