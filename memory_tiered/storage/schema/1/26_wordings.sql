-- A hash of what each entry says, so that a repeat is found in one look-up. NULL until it is first needed.
CREATE TABLE wordings (
    entry TEXT PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    tier  TEXT NOT NULL,
    hash  TEXT
) WITHOUT ROWID;
CREATE INDEX wordings_by_hash ON wordings (tier, hash);

CREATE TRIGGER wordings_of_new_entry AFTER INSERT ON entries BEGIN
    INSERT INTO wordings VALUES (new.id, new.tier, NULL);
END;
CREATE TRIGGER wordings_of_new_text AFTER UPDATE OF text ON entries WHEN new.text != old.text BEGIN
    UPDATE wordings SET hash = NULL WHERE entry = new.id;
END;
