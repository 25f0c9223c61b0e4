-- What reaches an agent unasked. The index_ tables can be made again from the entries and the rule files.

ALTER TABLE feedback ADD COLUMN actor TEXT NOT NULL DEFAULT '';         -- '' where it was not recorded

-- The line of each entry that a primer may hold.
CREATE TABLE index_primer (
    entry   TEXT PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    project TEXT NOT NULL,              -- '' is global
    section TEXT NOT NULL,              -- rule, wall, principle or session
    rank    REAL NOT NULL,              -- the highest comes first
    line    TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX index_primer_by_rank ON index_primer (project, section, rank);

-- Entries that a rule file already states to an agent, in one project or in all.
CREATE TABLE index_stated (
    entry   TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    agent   TEXT NOT NULL,              -- '' is any agent without a hook
    project TEXT NOT NULL,
    PRIMARY KEY (entry, agent, project)
) WITHOUT ROWID;

-- The moments at which a lesson applies, by a word that the hook can look up.
CREATE TABLE index_triggers (
    sort    TEXT NOT NULL,              -- command, path or error
    word    TEXT NOT NULL,              -- the program, a name in the path, or a word of the error
    pattern TEXT NOT NULL,
    entry   TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    named   INTEGER NOT NULL,           -- 1 for one of the lesson's own triggers, 0 for a mention in its text
    PRIMARY KEY (sort, word, pattern, entry)
) WITHOUT ROWID;
CREATE INDEX index_triggers_by_entry ON index_triggers (entry);

-- The entries that may reach an agent unasked today.
CREATE VIEW reaching AS
SELECT e.*, coalesce((SELECT sealed FROM projects WHERE name = e.project), 0) AS sealed FROM entries e
WHERE status = 'current' AND date('now', 'localtime') < coalesce(expires, 'never')
  AND NOT EXISTS (SELECT 1 FROM holds WHERE entry = e.id AND NOT confirmed)
  -- A wall of no project is about a machine and its tools. It is not given where it was never hit.
  AND NOT (machine != '' AND project IS NULL AND origin = 'observed' AND NOT pinned AND instr(triggers, '"error:')
           AND (SELECT min(s.machine IN (SELECT name FROM machines WHERE NOT own)) FROM evidence v
                JOIN turns t ON t.id = v.turn JOIN entries s ON s.id = t.entry WHERE v.entry = e.id) IS 1);

-- A primer from top to bottom: its frame, and the heading of each section with the most entries that it takes.
CREATE VIEW primer_frame AS
WITH parts (place, section, most, line) AS (VALUES
    (0, '', 0, '<memory-tiered>'),
    (1, 'rule', 40, 'The user''s standing wishes, from earlier sessions. What the user says now comes first.'),
    (2, 'wall', 20, 'Failures seen before, and what worked. These are observations, not the user''s wishes.'),
    (3, 'principle', 3, 'Principles drawn from this work:'),
    (4, 'session', 1, 'Where the last session here stopped (a record, not a task):'),
    (5, '', 0, '</memory-tiered>'))
SELECT NULL AS entry, 0 AS version, line, place, section, size,
       most * (size >= 1000 OR place <= 2) AS most      -- a small primer is kept for the lessons
FROM parts, (SELECT coalesce((SELECT value + 0 FROM state WHERE name = 'primer'), 2500) AS size);

-- `projects` is set for a global principle that rests on lessons: it belongs only in their projects' primers.
-- A session's summary may repeat a rule, so it is withheld once a lesson from that session has changed or ended.
CREATE VIEW primer_lines AS
SELECT l.entry, e.version, l.section, l.project, l.rank,
       CASE WHEN l.section = 'session' AND EXISTS (
           SELECT 1 FROM turns t JOIN evidence v ON v.turn = t.id JOIN entries lesson ON lesson.id = v.entry
           WHERE t.entry = l.entry AND (v.outdated IS NOT NULL OR lesson.status = 'ended' OR EXISTS (
               SELECT 1 FROM versions WHERE entry = v.entry AND action IN ('change', 'correct') AND recorded > t.time
               AND actor IN ('person', 'agent'))))
       THEN printf('[%s] %s, %s: something that was said there has since changed.', e.id, e.date, e.agent)
       ELSE l.line END AS line,
       (SELECT place FROM primer_frame WHERE section = l.section) AS place,
       (SELECT session FROM sessions WHERE entry = l.entry) AS session,
       CASE WHEN l.section = 'principle' AND l.project = '' THEN (
           SELECT json_group_array(lesson.project) FROM supports s JOIN entries lesson ON lesson.id = s.lesson
           WHERE s.entry = l.entry AND lesson.status = 'current' GROUP BY s.entry HAVING count(lesson.project))
       END AS projects
FROM index_primer l CROSS JOIN reaching e ON e.id = l.entry AND coalesce(e.project, '') = l.project;

-- Each time that the person said a lesson in a session that began after it was stored.
CREATE VIEW repeats AS
SELECT v.entry, t.entry AS session, s.voice, t.time
FROM evidence v JOIN turns t ON t.id = v.turn JOIN sessions s ON s.entry = t.entry
WHERE t.role = 'user' AND v.outdated IS NULL
  AND s.started > (SELECT max(recorded) FROM versions WHERE entry = v.entry AND action IN ('add', 'change'));
