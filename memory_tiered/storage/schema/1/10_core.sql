-- Knowledge: projects, entries and their versions, sessions and their turns, and what cites what.
-- A time is UTC, "2026-03-04T10:00:00Z". A day is the person's local one, "2026-03-04".

-- Small named values: the store's own key, settings that search needs, each reader's place in `changes`.
CREATE TABLE state (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE projects (
    name   TEXT PRIMARY KEY,
    remote TEXT UNIQUE,                 -- "github.com/acme/api": what makes two clones one project
    sealed INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- The roots of a project's clones and worktrees. A folder belongs to the longest root above it.
CREATE TABLE project_roots (
    path    TEXT PRIMARY KEY,           -- absolute, forward slashes, no trailing slash
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    guessed INTEGER NOT NULL DEFAULT 0  -- nothing shows that this folder was a repository
) WITHOUT ROWID;

-- The last number given out in each tier, so that a forgotten entry's id is never reused.
CREATE TABLE counters (
    tier TEXT PRIMARY KEY,
    last INTEGER NOT NULL
) WITHOUT ROWID;

-- Each entry as it stands. The columns from `title` to `merged_into` equal its last row in `versions`.
CREATE TABLE entries (
    id          TEXT PRIMARY KEY,       -- "L2-45"
    key         TEXT NOT NULL UNIQUE,   -- the same on every machine
    tier        TEXT NOT NULL CHECK (tier IN ('L1', 'L2', 'L3')),
    number      INTEGER NOT NULL,
    agent       TEXT,
    version     INTEGER NOT NULL,
    actor       TEXT NOT NULL,          -- who made the last version: person, agent, import, extract, model
    title       TEXT NOT NULL,
    text        TEXT NOT NULL,
    kind        TEXT NOT NULL,          -- L1: session. L2: rule, fix, ... L3: principle, or draft for a theme
    origin      TEXT NOT NULL,          -- said, observed, inferred, imported
    status      TEXT NOT NULL CHECK (status IN ('current', 'ended', 'merged')),
    pinned      INTEGER NOT NULL,
    project     TEXT REFERENCES projects,   -- NULL is global
    date        TEXT NOT NULL,          -- the day from which this holds
    expires     TEXT,                   -- the first day on which it no longer does
    category    TEXT NOT NULL,
    applies     TEXT NOT NULL,          -- when a principle applies
    tags        TEXT NOT NULL,          -- JSON array
    keywords    TEXT NOT NULL,          -- JSON array of extra search words, never shown
    merged_into TEXT,
    -- Worked out from the other tables, and not versioned.
    evidence_count INTEGER NOT NULL DEFAULT 0,  -- independent sessions
    confirmed   TEXT,                   -- the time of the newest evidence
    trust       REAL NOT NULL DEFAULT 0,
    strength    REAL NOT NULL DEFAULT 1,
    flagged     INTEGER NOT NULL DEFAULT 0,     -- something it rests on changed
    UNIQUE (tier, number)
);
CREATE INDEX entries_by_project ON entries (project);
CREATE INDEX entries_by_date ON entries (date);

-- A version was true on day D if its status is current and date <= D < until. A version that was
-- corrected has until = date, so it is in the history but is never given as the past.
CREATE TABLE versions (
    entry       TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    version     INTEGER NOT NULL,
    action      TEXT NOT NULL,          -- add, change, correct, refine, end, merge, revert, pin, unpin, undo, ...
    actor       TEXT NOT NULL,
    recorded    TEXT NOT NULL,
    night       TEXT,                   -- the day of the night that wrote it; NULL for an edit
    until       TEXT,
    title       TEXT NOT NULL,
    text        TEXT NOT NULL,
    kind        TEXT NOT NULL,
    origin      TEXT NOT NULL,
    status      TEXT NOT NULL,
    pinned      INTEGER NOT NULL,
    project     TEXT,
    date        TEXT NOT NULL,
    expires     TEXT,
    category    TEXT NOT NULL,
    applies     TEXT NOT NULL,
    tags        TEXT NOT NULL,
    keywords    TEXT NOT NULL,
    merged_into TEXT,
    PRIMARY KEY (entry, version)
);

CREATE TABLE sessions (
    entry     TEXT PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    agent     TEXT NOT NULL,
    session   TEXT NOT NULL,            -- the agent's own id
    name      TEXT NOT NULL DEFAULT '', -- the agent's own title for it
    folder    TEXT,
    headless  INTEGER NOT NULL DEFAULT 0,
    voice     TEXT NOT NULL DEFAULT '', -- sessions with one voice count once, as reruns of one headless prompt do
    started   TEXT NOT NULL,
    ended     TEXT NOT NULL,
    files     TEXT NOT NULL DEFAULT '[]',   -- JSON array: files that the agent edited
    commits   TEXT NOT NULL DEFAULT '[]',   -- JSON array: subjects of the commits that it made
    last_turn INTEGER NOT NULL DEFAULT 0,   -- never lowered, so a turn's number is never reused
    revision  INTEGER NOT NULL DEFAULT 0,   -- rises whenever the turns change
    extracted INTEGER NOT NULL DEFAULT 0,   -- the revision last promoted without a model
    modelled  INTEGER NOT NULL DEFAULT 0,   -- the revision last promoted by a model
    failures  INTEGER NOT NULL DEFAULT 0,   -- runs in a row in which a model could not read it
    UNIQUE (agent, session)
);

CREATE TABLE turns (
    id          TEXT PRIMARY KEY,       -- "L1-12.7"
    entry       TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    n           INTEGER NOT NULL,
    key         TEXT NOT NULL UNIQUE,   -- a hash; a fork's copy of a turn has the same one
    role        TEXT NOT NULL CHECK (role IN ('user', 'assistant', 'tool')),
    text        TEXT NOT NULL,
    time        TEXT NOT NULL,
    independent INTEGER NOT NULL,       -- may count as evidence
    resolved    INTEGER NOT NULL,       -- a failed command that later succeeded
    UNIQUE (entry, n)
);

-- An L2 entry cites turns.
CREATE TABLE evidence (
    entry TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    turn  TEXT NOT NULL REFERENCES turns ON DELETE CASCADE,
    quote TEXT NOT NULL,
    night TEXT,
    outdated TEXT,                      -- the night on which the person's newer words replaced what it says
    PRIMARY KEY (entry, turn)
) WITHOUT ROWID;
CREATE INDEX evidence_by_turn ON evidence (turn);

-- An L3 entry cites lessons.
CREATE TABLE supports (
    entry  TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    lesson TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    PRIMARY KEY (entry, lesson)
) WITHOUT ROWID;
CREATE INDEX supports_by_lesson ON supports (lesson);

CREATE TABLE feedback (
    entry   TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    version INTEGER NOT NULL,
    verdict TEXT NOT NULL CHECK (verdict IN ('helped', 'outdated')),
    time    TEXT NOT NULL
);
CREATE INDEX feedback_by_entry ON feedback (entry);

-- Each time a transcript shows memory being read: a search, a `show`, or the prompt hook.
CREATE TABLE recalls (
    key     TEXT PRIMARY KEY,
    session TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    time    TEXT NOT NULL,
    query   TEXT,                       -- NULL unless it was a search
    entries TEXT NOT NULL               -- JSON array of the ids that came back
) WITHOUT ROWID;
CREATE INDEX recalls_by_session ON recalls (session);

-- What must never come back. Only keys are kept, never text: the key of a turn, a session or an entry.
CREATE TABLE forgotten (
    key TEXT PRIMARY KEY
) WITHOUT ROWID;

-- The queue of changed entries, forgotten ones included. Each reader keeps its own place in `state`.
CREATE TABLE changes (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    entry    TEXT NOT NULL UNIQUE
);

-- An entry with all that its JSON form needs.
CREATE VIEW entry_records AS
SELECT e.*,
       coalesce((SELECT sealed FROM projects WHERE name = e.project), 0) AS sealed,
       (SELECT session FROM sessions WHERE entry = e.id) AS session,
       (SELECT json_group_array(id) FROM (
            SELECT t.id, t.time AS place, t.n FROM evidence v JOIN turns t ON t.id = v.turn
            WHERE v.entry = e.id AND v.outdated IS NULL
            UNION ALL
            SELECT l.id, '', l.number FROM supports s JOIN entries l ON l.id = s.lesson WHERE s.entry = e.id
            ORDER BY 2, 3)) AS sources
FROM entries e;
