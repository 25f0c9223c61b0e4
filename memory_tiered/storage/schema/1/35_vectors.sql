-- What texts mean, as a model sees it. All of it can be made again, and goes with the text that it was made from.
-- `data` is one or more vectors of `size` signed bytes: the whole text's first, then those of its sentences.

-- An entry as it stands, or a stretch of a turn, named as in index_passages.
CREATE TABLE vectors (
    entry  TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    n      INTEGER,                     -- the turn's number; NULL for the entry's own text
    start  INTEGER NOT NULL,
    length INTEGER NOT NULL,
    model  TEXT NOT NULL,
    size   INTEGER NOT NULL,
    data   BLOB NOT NULL,
    FOREIGN KEY (entry, n) REFERENCES turns (entry, n) ON DELETE CASCADE
);
CREATE INDEX vectors_by_place ON vectors (entry, n, start, length, model);

CREATE TABLE proposal_vectors (
    proposal TEXT PRIMARY KEY REFERENCES proposals ON DELETE CASCADE,
    model    TEXT NOT NULL,
    size     INTEGER NOT NULL,
    data     BLOB NOT NULL
);

-- A lesson's or principle's words in other languages. The index takes them in, so that plain search finds it by them.
CREATE TABLE translations (
    entry TEXT PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    words TEXT NOT NULL
) WITHOUT ROWID;

CREATE TRIGGER vectors_of_changed_entry AFTER UPDATE OF text ON entries WHEN new.text != old.text BEGIN
    DELETE FROM vectors WHERE entry = new.id AND n IS NULL;
    DELETE FROM translations WHERE entry = new.id;
END;
CREATE TRIGGER vectors_of_changed_turn AFTER UPDATE OF text ON turns WHEN new.text != old.text BEGIN
    DELETE FROM vectors WHERE entry = new.entry AND n = new.n;
END;

-- The passages that should have a vector, with the one that they have. `model` is NULL where there is none.
CREATE VIEW passage_vectors AS
SELECT p.id AS passage, p.entry, p.n, p.start, p.length, e.tier, e.project, v.model, v.size, v.data,
       CASE p.n WHEN 0 THEN e.text
       ELSE (SELECT substr(text, p.start + 1, p.length) FROM turns WHERE entry = p.entry AND n = p.n) END AS text
FROM index_passages p
JOIN entries e ON e.id = p.entry AND p.version IN (0, e.version)
LEFT JOIN vectors v ON v.entry = p.entry AND v.n IS nullif(p.n, 0) AND v.start = p.start AND v.length = p.length;
