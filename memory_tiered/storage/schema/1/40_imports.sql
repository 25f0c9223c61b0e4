-- Which entry took each imported text, so that a repeated import undoes no edit and no `forget`.
CREATE TABLE imports (
    key   TEXT PRIMARY KEY,             -- a hash
    entry TEXT NOT NULL REFERENCES entries ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX imports_by_entry ON imports (entry);

-- Links that an imported source made between its own notes.
CREATE TABLE links (
    entry TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    other TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    PRIMARY KEY (entry, other)
) WITHOUT ROWID;
CREATE INDEX links_by_other ON links (other);
