-- What shows that two folders are one repository. Only hashes, so that there is no text here to forget.
CREATE TABLE project_clues (
    entry TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,   -- the session that showed it
    kind  TEXT NOT NULL,                -- remote, or checkout (another folder of the repository)
    mark  TEXT NOT NULL,
    PRIMARY KEY (entry, kind, mark)
) WITHOUT ROWID;

-- Where a tool will put a project's next worktree. Repositories of one name share a pattern, which then tells nothing.
CREATE TABLE project_globs (
    pattern TEXT NOT NULL,              -- matches a folder with a closing slash
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    PRIMARY KEY (pattern, project)
) WITHOUT ROWID;

-- The names and remotes that a project had before it was renamed or joined to another.
CREATE TABLE former_names (
    name    TEXT PRIMARY KEY COLLATE NOCASE,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE
) WITHOUT ROWID;
