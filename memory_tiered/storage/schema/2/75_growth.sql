-- Indexes by which a sync or a review reads the last days, and not all the years before them.
CREATE INDEX versions_by_moment ON versions (
    CASE WHEN (version = 1 OR action = 'change') AND actor IN ('extract', 'model') THEN date ELSE recorded END);
CREATE INDEX prompts_by_time ON turns (time) WHERE role = 'user';
CREATE INDEX sessions_by_end ON sessions (ended);

DROP INDEX entries_by_project;
CREATE INDEX entries_by_project ON entries (project, date);

-- What the review has compared is keyed by hashes of the person's sentences, and none may outlive a `forget`.
CREATE TRIGGER compared_before_forgetting AFTER INSERT ON forgotten BEGIN
    DELETE FROM state WHERE name = 'review.compared';
END;
