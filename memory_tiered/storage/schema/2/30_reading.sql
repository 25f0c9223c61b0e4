-- How far a model has got with each session, so that only what a grown session added is sent.
ALTER TABLE sessions ADD COLUMN read_to INTEGER NOT NULL DEFAULT 0;     -- the last turn that a model has read
ALTER TABLE sessions ADD COLUMN compared INTEGER NOT NULL DEFAULT 0;    -- the last that it saw beside other sessions
UPDATE sessions SET read_to = last_turn WHERE modelled >= revision;
ALTER TABLE sessions DROP COLUMN modelled;
DROP TABLE model_replies;

-- The requests that `learn` has handed out, and that await their reply.
CREATE TABLE offers (
    id    TEXT PRIMARY KEY,             -- a hash of the request
    kind  TEXT NOT NULL,
    about TEXT NOT NULL,                -- JSON object with the ids of what it shows, and no text
    time  TEXT NOT NULL
) WITHOUT ROWID;
