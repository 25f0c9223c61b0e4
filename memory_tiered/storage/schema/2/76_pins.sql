-- Every edit compares the rule files with what is pinned.
CREATE INDEX pins_by_project ON entries (project) WHERE pinned;
