-- The search index, and the views that search reads. All of it can be made again from the entries and turns.

-- What a search can find: a version of an entry, or a stretch of a turn. Terms are joined by spaces.
-- There is no foreign key, because index.update must see a row to take its terms out of index_terms.
CREATE TABLE index_passages (
    id      INTEGER PRIMARY KEY,        -- from 2^40 for L2 and L3, so that a ranking can tell them without a join
    entry   TEXT NOT NULL,
    version INTEGER NOT NULL,           -- 0 for a turn
    n       INTEGER NOT NULL,           -- the turn's number; 0 for an entry
    start   INTEGER NOT NULL,           -- the stretch of the turn's text, in characters
    length  INTEGER NOT NULL,
    role    TEXT,
    worth   REAL NOT NULL,              -- by its tier, its speaker and its manner
    size    INTEGER NOT NULL,           -- how many terms the body has
    body    TEXT NOT NULL,              -- the terms of the text, in order
    aliases TEXT NOT NULL,              -- other ways to it: tags, keywords, roots, pinyin, stop words
    setting TEXT NOT NULL,              -- its date and project: these raise a match, but do not make one
    prompt  INTEGER                     -- the person's turn that this one answers
);
CREATE INDEX index_passages_in_order ON index_passages (entry, n, start);

-- Text arrives already tokenised, so FTS5 only has to split at spaces.
CREATE VIRTUAL TABLE index_terms USING fts5(
    body, aliases, setting,
    content = index_passages, content_rowid = id, tokenize = "ascii tokenchars '/\._-+#!~^'"
);

-- How many passages hold each term. FTS5 could tell, but only by reading every one of them.
CREATE TABLE index_vocabulary (
    term TEXT PRIMARY KEY,
    doc  INTEGER NOT NULL
) WITHOUT ROWID;

-- One row: what bm25 needs to know of the whole index.
CREATE TABLE index_totals (
    passages INTEGER NOT NULL,
    size     INTEGER NOT NULL
);
INSERT INTO index_totals VALUES (0, 0);

-- Every Chinese character, under its commonest reading.
CREATE TABLE index_pinyin (
    syllable   TEXT PRIMARY KEY,
    characters TEXT NOT NULL
);

-- A passage with all that search filters and ranks by. Terms have a space on either side, to be counted as text.
CREATE VIEW index_candidates AS
SELECT p.id AS passage, coalesce(t.id, e.id) AS id, p.entry, p.version, p.role, p.size, p.body,
       e.tier, e.agent, e.project, e.flagged, v.until, v.expires,
       coalesce(v.kind, 'turn') AS kind,
       coalesce(v.date, date(t.time, 'localtime')) AS date,
       coalesce(v.text, substr(t.text, p.start + 1, p.length)) AS text,
       coalesce((SELECT sealed FROM projects WHERE name = e.project), 0) AS sealed,
       e.status = 'current' AND p.version IN (0, e.version) AS current,
       -- A lesson's old wording. It is never shown, and hides the turns and summaries that still say it.
       e.tier = 'L2' AND p.version < e.version AND EXISTS (
           SELECT 1 FROM versions later WHERE later.entry = e.id AND later.version > p.version
           AND later.action IN ('change', 'correct', 'revert', 'end', 'expire')) AS replaced,
       ' ' || p.body || ' ' || p.aliases || ' ' AS terms,
       ' ' || p.setting || ' ' AS setting,
       -- The start of the person's message that a turn answers.
       CASE WHEN p.prompt THEN (SELECT ' ' || group_concat(body, ' ') || ' ' FROM (
           SELECT body FROM index_passages WHERE entry = p.entry AND n = p.prompt ORDER BY start LIMIT 3))
       END AS prompt,
       -- The two passages before a turn's own, and the two after.
       CASE WHEN p.n THEN (SELECT ' ' || group_concat(body, ' ') || ' ' FROM (
           SELECT * FROM (SELECT body FROM index_passages WHERE entry = p.entry AND (n, start) < (p.n, p.start)
                          AND n > 0 ORDER BY n DESC, start DESC LIMIT 2)
           UNION ALL
           SELECT * FROM (SELECT body FROM index_passages WHERE entry = p.entry AND (n, start) > (p.n, p.start)
                          ORDER BY n, start LIMIT 2)))
       END AS around,
       -- What it counts for, whatever the query. Disuse lowers it a little, and never hides it.
       p.worth * CASE e.tier WHEN 'L1' THEN 1 ELSE
           (0.85 + 0.3 * e.trust) * (0.75 + 0.25 * min(1, e.strength)) * (1 + 0.1 * e.pinned) * (1 - 0.1 * e.flagged)
       END AS worth
FROM index_passages p
JOIN entries e ON e.id = p.entry
LEFT JOIN versions v ON v.entry = p.entry AND v.version = p.version
LEFT JOIN turns t ON t.entry = p.entry AND t.n = p.n;

-- A turn in the shape of entry_records.
CREATE VIEW turn_records AS
SELECT t.id, t.key, 1 AS version, 'L1' AS tier, e.title, t.text, 'turn' AS kind,
       CASE t.role WHEN 'user' THEN 'said' ELSE 'observed' END AS origin,
       e.status, 0 AS pinned, e.project, e.agent, date(t.time, 'localtime') AS date, e.session,
       json_array(e.id) AS sources, t.independent AS evidence_count,
       e.sealed, e.trust, 0 AS flagged, NULL AS expires, NULL AS merged_into, '' AS category, '' AS applies,
       '[]' AS tags, t.entry, t.n, t.role, t.time
FROM turns t JOIN entry_records e ON e.id = t.entry;
