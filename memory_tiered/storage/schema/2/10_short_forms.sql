-- What brings a lesson to an agent before it acts: its short form, and the moments at which it applies.
ALTER TABLE entries ADD COLUMN short TEXT NOT NULL DEFAULT '';          -- one line; '' where the text has to do
ALTER TABLE entries ADD COLUMN triggers TEXT NOT NULL DEFAULT '[]';     -- JSON array of "path:", "command:", "error:" items
ALTER TABLE versions ADD COLUMN short TEXT NOT NULL DEFAULT '';
ALTER TABLE versions ADD COLUMN triggers TEXT NOT NULL DEFAULT '[]';
