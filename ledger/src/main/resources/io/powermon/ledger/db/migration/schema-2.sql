-- The whole schema, as the migration to version 2 creates it. docs/internals/ledger.md says which class writes each table.
-- Times are seconds since 1970, and energy is whole joules. Dialect gives the words in angle brackets.

-- One row. Every writer updates it first, so two operators never write at once.
CREATE TABLE bounds (
  opened         BIGINT,          -- the first write. Coverage counts no time before it
  last_write     BIGINT NOT NULL, -- the latest time that any writer's clock has shown
  days_since     BIGINT NOT NULL, -- nothing is kept from before this
  quarters_since BIGINT NOT NULL, -- no quarter hours are kept from before this
  upgraded       BIGINT NOT NULL  -- the end of the last day of version 1, which has no hours by workload
);

-- The quarter hours, hours and days that energy is summed into. They keep their bounds when the time zone is changed.
CREATE TABLE buckets (
  id     INTEGER NOT NULL PRIMARY KEY,
  grain  TEXT    NOT NULL, -- QUARTER, HOUR or DAY. The buckets of one grain hold all energy once
  starts BIGINT  NOT NULL,
  ends   BIGINT  NOT NULL,
  late   INTEGER NOT NULL DEFAULT 0 -- 1 if it holds what was used in a closed month, and arrived at this time
) <clustered>;
CREATE INDEX buckets_by_time ON buckets (grain, starts);

-- In these three, labels is a JSON object, and last_day is the start of the last day that has energy of the row.
CREATE TABLE node_states (
  last_day    BIGINT  NOT NULL,
  id          INTEGER NOT NULL PRIMARY KEY,
  node        TEXT    NOT NULL,
  monitor     TEXT,             -- null for energy that version 0.1.0 stored
  labels      TEXT    NOT NULL,
  stored_keys TEXT    NOT NULL  -- what else is known of its energy, such as label:team,node-label:rack,pod
) <clustered>;
CREATE INDEX node_states_by_node ON node_states (node);

CREATE TABLE tenants (
  last_day  BIGINT  NOT NULL,
  id        INTEGER NOT NULL PRIMARY KEY,
  namespace TEXT    NOT NULL,
  labels    TEXT    NOT NULL
) <clustered>;
CREATE INDEX tenants_by_labels ON tenants <hashed> (labels);

CREATE TABLE workloads (
  last_day  BIGINT NOT NULL,
  id        BIGINT NOT NULL PRIMARY KEY,
  namespace TEXT   NOT NULL,
  kind      TEXT   NOT NULL,
  name      TEXT   NOT NULL
) <clustered>;
CREATE INDEX workloads_by_name ON workloads <hashed> (name);

-- The five tables of energy have these measures. Wide columns come first, since PostgreSQL would pad the narrow ones.
--   active, idle          divided by CPU time
--   reserved              idle energy again, divided by requests
--   gpu_active, gpu_idle  the GPUs' part of active and idle
--   flags                 the bits of the class Sums
CREATE TABLE pod_energy (
  active BIGINT NOT NULL, idle BIGINT NOT NULL, reserved BIGINT NOT NULL, gpu_active BIGINT NOT NULL, gpu_idle BIGINT NOT NULL,
  workload   BIGINT   NOT NULL,
  bucket     INTEGER  NOT NULL,
  node_state INTEGER  NOT NULL,
  tenant     INTEGER  NOT NULL,
  flags      SMALLINT NOT NULL,
  PRIMARY KEY (bucket, node_state, workload, tenant)
) <clustered>;

CREATE TABLE workload_energy (
  active BIGINT NOT NULL, idle BIGINT NOT NULL, reserved BIGINT NOT NULL, gpu_active BIGINT NOT NULL, gpu_idle BIGINT NOT NULL,
  gpu_unused BIGINT   NOT NULL, -- the part of gpu_active that GPUs drew while they did nothing
  workload   BIGINT   NOT NULL,
  bucket     INTEGER  NOT NULL,
  tenant     INTEGER  NOT NULL, -- 0 for energy that was stored without one
  flags      SMALLINT NOT NULL,
  PRIMARY KEY (bucket, workload, tenant)
) <clustered>;

-- It has rows only while pod labels are stored.
CREATE TABLE tenant_energy (
  active BIGINT NOT NULL, idle BIGINT NOT NULL, reserved BIGINT NOT NULL, gpu_active BIGINT NOT NULL, gpu_idle BIGINT NOT NULL,
  bucket INTEGER  NOT NULL,
  tenant INTEGER  NOT NULL,
  flags  SMALLINT NOT NULL,
  PRIMARY KEY (bucket, tenant)
) <clustered>;

CREATE TABLE node_energy (
  active BIGINT NOT NULL, idle BIGINT NOT NULL, reserved BIGINT NOT NULL, gpu_active BIGINT NOT NULL, gpu_idle BIGINT NOT NULL,
  gpu_unused  BIGINT   NOT NULL, -- 0 in the hours from before version 2
  measured_ms BIGINT   NOT NULL,
  bucket      INTEGER  NOT NULL,
  node_state  INTEGER  NOT NULL,
  flags       SMALLINT NOT NULL,
  PRIMARY KEY (bucket, node_state)
) <clustered>;

-- Sums by one attribute: namespace, monitor, stored_keys, label:KEY or node-label:KEY.
CREATE TABLE label_energy (
  active BIGINT NOT NULL, idle BIGINT NOT NULL, reserved BIGINT NOT NULL, gpu_active BIGINT NOT NULL, gpu_idle BIGINT NOT NULL,
  measured_ms BIGINT   NOT NULL, -- of its nodes, each for at most the bucket's length
  longest_ms  BIGINT   NOT NULL, -- of the node that measured longest. 0 for monitors from before version 2
  bucket      INTEGER  NOT NULL,
  flags       SMALLINT NOT NULL,
  attribute   TEXT     NOT NULL,
  value       TEXT     NOT NULL,
  PRIMARY KEY (bucket, attribute, value)
) <clustered>;

-- How far each node's periods are in, so that a repeat changes nothing.
CREATE TABLE receipts (
  node           TEXT   NOT NULL,
  epoch          TEXT   NOT NULL,
  last_sequence  BIGINT NOT NULL,
  recorded_until BIGINT NOT NULL,
  PRIMARY KEY (node, epoch)
) <clustered>;

-- When each node should have been measured.
CREATE TABLE memberships (
  node    TEXT   NOT NULL,
  monitor TEXT   NOT NULL,
  starts  BIGINT NOT NULL,
  ends    BIGINT
);
CREATE INDEX memberships_by_node ON memberships (node);

-- Pods, ReplicaSets and Jobs with their controllers, noted while they existed.
CREATE TABLE owners (
  uid        TEXT   NOT NULL PRIMARY KEY,
  namespace  TEXT   NOT NULL,
  name       TEXT   NOT NULL,
  owner_uid  TEXT,
  owner_kind TEXT,
  owner_name TEXT,
  noted      BIGINT NOT NULL
) <clustered>;
CREATE INDEX owners_by_noted ON owners (noted);

-- The labels and resources that a pod, namespace or node had, and when.
CREATE TABLE spans (
  object     TEXT   NOT NULL, -- pod/UID, namespace/NAME or node/NAME
  starts     BIGINT NOT NULL,
  ends       BIGINT NOT NULL,
  seen       BIGINT NOT NULL,
  node       TEXT   NOT NULL, -- empty for a namespace
  labels     TEXT   NOT NULL, -- JSON
  millicores BIGINT NOT NULL, -- a pod's requests, or what a node can allocate
  bytes      BIGINT NOT NULL,
  gpus       BIGINT NOT NULL,
  PRIMARY KEY (object, starts)
) <clustered>;
CREATE INDEX spans_by_node ON spans (node, ends);

-- The values that count towards each label's limit.
CREATE TABLE label_values (
  month_starts BIGINT NOT NULL,
  source       TEXT   NOT NULL, -- CLUSTER, NAMESPACE or PODS
  namespace    TEXT   NOT NULL, -- empty for the cluster
  label        TEXT   NOT NULL,
  value        TEXT   NOT NULL,
  PRIMARY KEY (month_starts, source, namespace, label, value)
) <clustered>;

-- Each recent Job's own total, for its annotations.
CREATE TABLE jobs (
  uid        TEXT     NOT NULL PRIMARY KEY,
  namespace  TEXT     NOT NULL,
  name       TEXT     NOT NULL,
  active     BIGINT   NOT NULL DEFAULT 0,
  idle       BIGINT   NOT NULL DEFAULT 0,
  gpu        BIGINT   NOT NULL DEFAULT 0,
  flags      SMALLINT NOT NULL DEFAULT 0,
  ended_pods INTEGER  NOT NULL DEFAULT 0,
  pods       INTEGER,
  finished   BIGINT,
  announced  SMALLINT NOT NULL DEFAULT 0,
  not_before BIGINT   NOT NULL DEFAULT 0, -- after a patch that failed
  touched    BIGINT   NOT NULL,
  reserved   BIGINT DEFAULT 0 -- its idle energy by requests. Null if version 1 began the sum
) <clustered>;
CREATE INDEX jobs_by_touched ON jobs (touched);
CREATE INDEX jobs_not_announced ON jobs (finished) WHERE announced = 0 AND finished IS NOT NULL;

-- What is wrong with each node's records, for the monitors' status.
CREATE TABLE node_problems (
  node    TEXT   NOT NULL,
  kind    TEXT   NOT NULL,
  message TEXT   NOT NULL,
  expires BIGINT NOT NULL,
  PRIMARY KEY (node, kind)
) <clustered>;

-- What was left out of the sums, as JSON, for an admin to look at.
CREATE TABLE set_aside (
  node    TEXT   NOT NULL,
  noted   BIGINT NOT NULL,
  reason  TEXT   NOT NULL,
  content TEXT   NOT NULL
);
CREATE INDEX set_aside_of_node ON set_aside (node);

-- Prices, PUEs and carbon intensities that were loaded from files.
CREATE TABLE hourly_rates (
  factor TEXT   NOT NULL,
  starts BIGINT NOT NULL,
  value  TEXT   NOT NULL, -- an exact decimal
  PRIMARY KEY (factor, starts)
) <clustered>;

CREATE TABLE budget_groups (
  id     INTEGER NOT NULL PRIMARY KEY,
  budget TEXT    NOT NULL,
  name   TEXT    NOT NULL,
  UNIQUE (budget, name)
) <clustered>;

-- Each group's watts as its budget judged them: by the minute, and by the hour once those have expired.
CREATE TABLE group_power (
  starts              BIGINT   NOT NULL,
  mean_watts          BIGINT   NOT NULL, -- over measured_seconds
  highest_watts       BIGINT   NOT NULL,
  budget_group        INTEGER  NOT NULL,
  limit_watts         INTEGER  NOT NULL, -- the last in that time
  seconds             SMALLINT NOT NULL, -- 60 or 3600
  measured_seconds    SMALLINT NOT NULL,
  lower_bound_seconds SMALLINT NOT NULL, -- the part of those in which some reading was missing
  PRIMARY KEY (budget_group, seconds, starts) <withGroupPower>
) <clustered>;

CREATE TABLE incidents (
  budget_group INTEGER NOT NULL,
  starts       BIGINT  NOT NULL,
  seen         BIGINT  NOT NULL, -- its end, or else when it was last seen to go on
  content      TEXT    NOT NULL, -- JSON, as in a PowerBudget's status.incidents
  PRIMARY KEY (budget_group, starts)
) <clustered>;

CREATE TABLE restores (
  id       TEXT   NOT NULL PRIMARY KEY,
  taken    BIGINT NOT NULL, -- when the backup was made
  restored BIGINT NOT NULL,
  closed_until BIGINT NOT NULL -- the months before this were closed, and lost nothing
);

-- The months that are closed, wait to be closed, or were reopened.
CREATE TABLE months (
  name   TEXT   NOT NULL PRIMARY KEY, -- such as 2026-11
  state  TEXT   NOT NULL,             -- Waiting, Closed or Reopened
  starts BIGINT NOT NULL,
  ends   BIGINT NOT NULL,
  reason TEXT   NOT NULL,             -- why it waits
  terms  TEXT,                        -- JSON: the settings that it was closed with
  rates  TEXT                         -- JSON: its figures of each factor, by the second at which each begins
);

-- What changed a bill, or kept it from changing.
CREATE TABLE changes (
  id        INTEGER  NOT NULL PRIMARY KEY,
  made      BIGINT   NOT NULL,
  kind      TEXT     NOT NULL,
  actor     TEXT     NOT NULL,
  message   TEXT     NOT NULL,
  announced SMALLINT NOT NULL -- 1 once it has had its Event
);
