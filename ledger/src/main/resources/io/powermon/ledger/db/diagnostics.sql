-- Tables that no sum depends on. They are no migration, so an operator that does not know them still opens the ledger,
-- and each row has a version of its own. Each statement runs at every start.

-- What is wrong with each node's records, for the monitors' status.
CREATE TABLE IF NOT EXISTS node_problems (
    node    TEXT   NOT NULL,
    kind    TEXT   NOT NULL,
    message TEXT   NOT NULL,
    expires BIGINT NOT NULL,
    version INT    NOT NULL DEFAULT 1,
    PRIMARY KEY (node, kind)
);

-- What was left out of the sums, as JSON, for an admin to look at.
CREATE TABLE IF NOT EXISTS set_aside (
    node    TEXT   NOT NULL,
    noted   BIGINT NOT NULL,
    reason  TEXT   NOT NULL,
    content TEXT   NOT NULL,
    version INT    NOT NULL DEFAULT 1
);
CREATE INDEX IF NOT EXISTS set_aside_by_node ON set_aside (node);
