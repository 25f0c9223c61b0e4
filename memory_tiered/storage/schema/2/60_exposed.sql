-- Secrets that looser rules let into the store. What holds one reaches no model until the person has it erased.
CREATE TABLE exposed (
    entry       TEXT REFERENCES entries ON DELETE CASCADE,  -- NULL for a text that belongs to none
    turn        TEXT REFERENCES turns ON DELETE CASCADE,    -- NULL for the entry's own texts
    number      INTEGER NOT NULL,       -- the same for every copy of one secret
    kind        TEXT NOT NULL,
    value       TEXT NOT NULL,          -- as it stands there, which may be cut short
    distinctive INTEGER NOT NULL        -- it is a secret wherever it stands
);
CREATE INDEX exposed_by_entry ON exposed (entry);
CREATE INDEX exposed_by_turn ON exposed (turn);

-- The turns and entries whose own text holds one. They are kept out of the index.
CREATE VIEW withheld AS SELECT coalesce(turn, entry) AS id FROM exposed WHERE entry NOTNULL;

-- What a reader replaces, and with what. The longest comes first, since it may hold another.
CREATE VIEW masks AS SELECT DISTINCT value, '[REDACTED]' AS marker FROM exposed WHERE distinctive ORDER BY length(value) DESC;

-- A new text may repeat one with nothing to mark it, and so get past the redaction.
-- The condition spares a store that holds none the temporary table that each of these statements opens.
CREATE TRIGGER exposed_by_new_version AFTER INSERT ON versions WHEN EXISTS (SELECT 1 FROM exposed) BEGIN
    INSERT INTO exposed SELECT DISTINCT new.entry, NULL, number, kind, value, 1 FROM exposed
    WHERE distinctive AND instr(new.title || ' ' || new.text || ' ' || new.short, value);
END;
CREATE TRIGGER exposed_by_new_turn AFTER INSERT ON turns WHEN EXISTS (SELECT 1 FROM exposed) BEGIN
    INSERT INTO exposed SELECT DISTINCT new.entry, new.id, number, kind, value, 1 FROM exposed
    WHERE distinctive AND instr(new.text || ' ' || new.sequel, value);
END;
