-- What worked after a failure.
ALTER TABLE turns ADD COLUMN sequel TEXT NOT NULL DEFAULT '[]';     -- JSON array of commands, the likeliest first
CREATE INDEX failures_by_time ON turns (time) WHERE role = 'tool';

-- Entries that give a risky way round a failure. None reaches an agent unasked until it is confirmed.
CREATE TABLE holds (
    entry     TEXT PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    wording   TEXT NOT NULL,            -- a hash of the text and the short form
    confirmed INTEGER NOT NULL          -- by the person, in the review
) WITHOUT ROWID;
