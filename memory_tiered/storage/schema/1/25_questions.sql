-- Questions for the person.
CREATE TABLE questions (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    key           TEXT NOT NULL UNIQUE, -- a hash of all that is shown, so that it is asked once however often noticed
    matter        TEXT NOT NULL,        -- a hash of what it is about, which "never" silences in every version
    kind          TEXT NOT NULL,
    entry         TEXT REFERENCES entries ON DELETE CASCADE,
    version       INTEGER,              -- an answer applies only to the version that was shown
    other         TEXT REFERENCES entries ON DELETE CASCADE,
    other_version INTEGER,
    turn          TEXT REFERENCES turns ON DELETE CASCADE,
    project       TEXT REFERENCES projects ON DELETE CASCADE,   -- if it is about a project or its files
    detail        TEXT NOT NULL,        -- JSON object: what else the question shows
    priority      REAL NOT NULL,
    status        TEXT NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'answered', 'never')),
    asked         TEXT NOT NULL,
    not_before    TEXT NOT NULL DEFAULT ''
);
CREATE INDEX questions_by_entry ON questions (entry);
CREATE INDEX questions_by_other ON questions (other);
CREATE INDEX questions_by_turn ON questions (turn);
CREATE INDEX questions_by_matter ON questions (matter);

-- A stamp that changes whenever one of a project's current lessons does.
CREATE VIEW project_stamps AS
SELECT name AS project,
       (SELECT count(*) || ':' || sum(version) || ':' || sum(number) FROM entries
        WHERE project = name AND tier = 'L2' AND status = 'current') AS stamp
FROM projects;

-- Open questions whose entries are still as they were shown. `seal` is the sealed project that one touches, if any.
CREATE VIEW open_questions AS
SELECT q.*,
       (SELECT name FROM projects WHERE sealed AND name IN (q.project, e.project, o.project, s.project)) AS seal,
       min(coalesce(e.expires, '9'), coalesce(o.expires, '9')) AS lapses
FROM questions q
LEFT JOIN entries e ON e.id = q.entry
LEFT JOIN entries o ON o.id = q.other
LEFT JOIN turns t ON t.id = q.turn
LEFT JOIN entries s ON s.id = t.entry
WHERE q.status = 'open'
  AND (q.entry IS NULL OR (e.version = q.version AND e.status = 'current'))
  AND (q.other IS NULL OR (o.version = q.other_version AND o.status = 'current'))
  AND (q.kind != 'principle' OR e.flagged)
  AND (q.kind != 'idle_project'
       OR json_extract(q.detail, '$.stamp') = (SELECT stamp FROM project_stamps WHERE project = q.project));

-- One row: how many questions `review` would show outside any sealed project.
CREATE VIEW waiting_questions AS
SELECT CAST(min(total(kind != 'about_you'), 7) + min(total(kind = 'about_you'), 1) AS INTEGER) AS count
FROM open_questions
WHERE seal IS NULL AND not_before <= date('now', 'localtime') AND lapses > date('now', 'localtime');
