-- The lines that a model wrote for the daily report. Each is kept with the session that it tells of.
ALTER TABLE sessions ADD COLUMN report TEXT NOT NULL DEFAULT '{}';      -- JSON object, by day
ALTER TABLE sessions ADD COLUMN reported INTEGER NOT NULL DEFAULT 0;    -- the last turn, once no day of it waits
