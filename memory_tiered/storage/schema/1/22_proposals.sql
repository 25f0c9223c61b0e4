-- Work on its way to becoming knowledge.

-- A proposed lesson that is not an entry yet: it awaits merging, or has to recur first.
CREATE TABLE proposals (
    key    TEXT PRIMARY KEY,
    turn   TEXT NOT NULL REFERENCES turns ON DELETE CASCADE,    -- the first that it cites
    status TEXT NOT NULL CHECK (status IN ('new', 'candidate')),
    actor  TEXT NOT NULL,
    body   TEXT NOT NULL                -- JSON object
);
CREATE INDEX proposals_by_turn ON proposals (turn);

-- A model's reply about one part of a session, so that an unchanged part is never sent again.
CREATE TABLE model_replies (
    session TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    request TEXT NOT NULL,              -- a hash
    reply   TEXT NOT NULL,              -- JSON object
    PRIMARY KEY (session, request)
);

-- How each lesson stood when a model last looked for principles in it.
CREATE TABLE distilled (
    lesson TEXT PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    stamp  TEXT NOT NULL
) WITHOUT ROWID;
