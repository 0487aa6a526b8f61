-- Times are seconds since 1970, and energy is whole joules. On SQLite, the placeholder stores a table in its key's order.

-- One row. Every writer updates it first, so two operators never write at once.
CREATE TABLE ledger (
    opened         BIGINT,          -- the first write. Coverage counts no time before it
    days_since     BIGINT NOT NULL, -- nothing is kept from before this
    quarters_since BIGINT NOT NULL  -- only whole days are kept from before this
);
INSERT INTO ledger VALUES (NULL, 0, 0);

-- The days that energy was summed into. They stay as they are when the time zone is changed.
CREATE TABLE days (
    starts BIGINT NOT NULL PRIMARY KEY,
    ends   BIGINT NOT NULL
) ${clustered};

-- A namespace, workload, node or monitor.
CREATE TABLE subjects (
    id       BIGINT NOT NULL PRIMARY KEY,
    label    TEXT   NOT NULL UNIQUE,
    last_day BIGINT NOT NULL
) ${clustered};

-- Each series holds all energy once: by one kind of subject, in quarter hours or in days.
CREATE TABLE energy (
    series   SMALLINT NOT NULL,
    starts   BIGINT   NOT NULL,
    subject  BIGINT   NOT NULL,
    active   BIGINT   NOT NULL,
    idle     BIGINT   NOT NULL,
    measured BIGINT   NOT NULL, -- milliseconds, for nodes and monitors
    flags    SMALLINT NOT NULL,
    PRIMARY KEY (series, starts, subject)
) ${clustered};

-- How far each node's periods are in, so that a repeat changes nothing.
CREATE TABLE receipts (
    node           TEXT   NOT NULL,
    epoch          TEXT   NOT NULL,
    last_sequence  BIGINT NOT NULL,
    recorded_until BIGINT NOT NULL,
    PRIMARY KEY (node, epoch)
) ${clustered};

-- When each node should have been measured.
CREATE TABLE memberships (
    node    TEXT   NOT NULL,
    monitor TEXT   NOT NULL,
    starts  BIGINT NOT NULL,
    ends    BIGINT
);
CREATE INDEX memberships_of_node ON memberships (node);

-- Pods, ReplicaSets and Jobs with their controllers, noted while they existed.
CREATE TABLE owners (
    uid        TEXT   NOT NULL PRIMARY KEY,
    namespace  TEXT   NOT NULL,
    name       TEXT   NOT NULL,
    owner_uid  TEXT,
    owner_kind TEXT,
    owner_name TEXT,
    noted      BIGINT NOT NULL
) ${clustered};
CREATE INDEX owners_by_age ON owners (noted);

-- Each recent Job's own total, for its annotations.
CREATE TABLE jobs (
    uid        TEXT     NOT NULL PRIMARY KEY,
    namespace  TEXT     NOT NULL,
    name       TEXT     NOT NULL,
    active     BIGINT   NOT NULL DEFAULT 0,
    idle       BIGINT   NOT NULL DEFAULT 0,
    flags      SMALLINT NOT NULL DEFAULT 0,
    ended_pods INTEGER  NOT NULL DEFAULT 0,
    pods       INTEGER,
    finished   BIGINT,
    announced  SMALLINT NOT NULL DEFAULT 0,
    not_before BIGINT   NOT NULL DEFAULT 0, -- after a patch that failed
    touched    BIGINT   NOT NULL
) ${clustered};
CREATE INDEX jobs_by_age ON jobs (touched);
CREATE INDEX jobs_to_announce ON jobs (finished) WHERE announced = 0 AND finished IS NOT NULL;
