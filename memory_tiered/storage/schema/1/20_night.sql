-- The night's own bookkeeping.

-- How each transcript looked when it was last read. The name is hashed, because a path names a project.
CREATE TABLE transcripts (
    key      TEXT PRIMARY KEY,
    stamp    TEXT NOT NULL,
    problems TEXT NOT NULL              -- JSON array, repeated every night until the file changes
) WITHOUT ROWID;

CREATE TABLE stage_runs (
    id       INTEGER PRIMARY KEY,
    stage    TEXT NOT NULL,
    night    TEXT NOT NULL,
    started  TEXT NOT NULL,
    finished TEXT NOT NULL,
    outcome  TEXT NOT NULL CHECK (outcome IN ('done', 'unfinished', 'failed')),
    counts   TEXT NOT NULL,             -- JSON object
    problems TEXT NOT NULL              -- JSON array
);
CREATE INDEX stage_runs_by_stage ON stage_runs (stage, id);
