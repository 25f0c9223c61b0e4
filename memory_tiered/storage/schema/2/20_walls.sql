-- What worked after a failure.
ALTER TABLE turns ADD COLUMN sequel TEXT NOT NULL DEFAULT '[]';     -- JSON array of commands, the likeliest first
