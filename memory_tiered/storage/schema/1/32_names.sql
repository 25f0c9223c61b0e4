-- The people and things that each lesson or principle is about, so that the prompt hook finds them in one look-up.
CREATE TABLE index_names (
    first    TEXT NOT NULL,             -- the first of `terms`
    terms    TEXT NOT NULL,             -- of the name in lower case, joined by spaces
    entry    TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    person   INTEGER NOT NULL,
    capital  TEXT NOT NULL,             -- how a prompt must begin the name, if it may be no name in lower case
    ordinary INTEGER NOT NULL,          -- it is an ordinary word too, so a capital that opens a sentence shows nothing
    PRIMARY KEY (first, terms, entry)
) WITHOUT ROWID;
CREATE INDEX index_names_by_entry ON index_names (entry);
