-- The person's own notes, in the folders that `notes` lists. What they say is held as L2 entries of the kind "note".

-- The files that have been read, so that an unchanged one is not opened again. It holds no names.
CREATE TABLE note_files (
    home  TEXT NOT NULL,                -- whose config follows it
    key   TEXT NOT NULL,                -- a hash of the path
    stamp TEXT NOT NULL,
    PRIMARY KEY (home, key)
) WITHOUT ROWID;

-- Which notes say what an entry does. It holds for as long as one of them says it.
CREATE TABLE note_statements (
    home    TEXT NOT NULL,
    path    TEXT NOT NULL,
    entry   TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    name    TEXT NOT NULL,              -- from the followed folder on, such as "Dev/Postgres/Vacuum"
    about   TEXT NOT NULL,              -- the project that the note's properties name, or ''
    sealed  INTEGER NOT NULL,           -- the note itself is under a seal
    dropped INTEGER NOT NULL DEFAULT 0, -- it no longer says this, and the entry has yet to follow
    PRIMARY KEY (home, path, entry)
) WITHOUT ROWID;
CREATE INDEX note_statements_by_entry ON note_statements (entry);

-- A note's entry is never the repeat of a lesson, so nothing has to hash it.
DROP TRIGGER wordings_of_new_entry;
CREATE TRIGGER wordings_of_new_entry AFTER INSERT ON entries WHEN new.kind != 'note' BEGIN
    INSERT INTO wordings VALUES (new.id, new.tier, NULL);
END;
