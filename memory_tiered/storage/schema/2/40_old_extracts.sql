-- Lessons and drafts from format 1, whose rules without a model were looser. The next night checks them and empties this.
CREATE TABLE old_extracts (
    entry TEXT PRIMARY KEY REFERENCES entries ON DELETE CASCADE
) WITHOUT ROWID;
INSERT INTO old_extracts SELECT id FROM entries WHERE tier != 'L1';
