-- The tables of version 1, under the names that they have while they are converted. A backup is loaded into them, and
-- a ledger of the first release lacks the last ten.
CREATE TABLE IF NOT EXISTS v1_ledger (opened BIGINT, days_since BIGINT, quarters_since BIGINT);
CREATE TABLE IF NOT EXISTS v1_days (starts BIGINT PRIMARY KEY, ends BIGINT);

-- A label is a kind, a tab and the names: 0 a namespace, 2 a workload's namespace, kind and name, 4 a node, 6 a monitor.
-- The other kinds are sets of attributes: 8 one namespace or label, 9 a tenant, 10 a node's state, 11 a monitor's.
CREATE TABLE IF NOT EXISTS v1_subjects (id BIGINT PRIMARY KEY, label TEXT, last_day BIGINT) <clustered>;

-- A series is the subject's kind, plus 1 for days, plus 8 for the GPUs' part or 16 for what they drew unused.
CREATE TABLE IF NOT EXISTS v1_energy (
  series SMALLINT, starts BIGINT, subject BIGINT, active BIGINT, idle BIGINT, measured BIGINT, flags SMALLINT,
  PRIMARY KEY (series, starts, subject)) <clustered>;
CREATE TABLE IF NOT EXISTS v1_receipts (node TEXT, epoch TEXT, last_sequence BIGINT, recorded_until BIGINT);
CREATE TABLE IF NOT EXISTS v1_memberships (node TEXT, monitor TEXT, starts BIGINT, ends BIGINT);
CREATE TABLE IF NOT EXISTS v1_owners (
  uid TEXT, namespace TEXT, name TEXT, owner_uid TEXT, owner_kind TEXT, owner_name TEXT, noted BIGINT);
CREATE TABLE IF NOT EXISTS v1_jobs (
  uid TEXT, namespace TEXT, name TEXT, active BIGINT, idle BIGINT, flags SMALLINT, ended_pods INTEGER, pods INTEGER,
  finished BIGINT, announced SMALLINT, not_before BIGINT, touched BIGINT);

CREATE TABLE IF NOT EXISTS v1_node_problems (node TEXT, kind TEXT, message TEXT, expires BIGINT, version INT);
CREATE TABLE IF NOT EXISTS v1_set_aside (node TEXT, noted BIGINT, reason TEXT, content TEXT, version INT);
CREATE TABLE IF NOT EXISTS v1_job_gpus (uid TEXT PRIMARY KEY, joules BIGINT, touched BIGINT, version INT);
CREATE TABLE IF NOT EXISTS v1_attributes (kind SMALLINT, name TEXT, value TEXT, subject BIGINT);

-- Each rollup holds the energy that the second release recorded, and what it had copied from v1_energy by then.
-- Its name is pods, tenants, nodes, monitors, namespace or label:KEY. Unless it has quarters, its rows are hours or days.
CREATE TABLE IF NOT EXISTS v1_rollups (id INTEGER, name TEXT, quarters SMALLINT);
CREATE TABLE IF NOT EXISTS v1_allocations (
  starts BIGINT, node BIGINT, tenant BIGINT, workload BIGINT, active BIGINT, idle BIGINT, reserved BIGINT,
  gpu_active BIGINT, gpu_idle BIGINT, measured BIGINT, rollup_id INTEGER, seconds INTEGER, flags SMALLINT,
  PRIMARY KEY (rollup_id, starts, seconds, node, tenant, workload)) <clustered>;
CREATE TABLE IF NOT EXISTS v1_spans (
  object TEXT, starts BIGINT, ends BIGINT, seen BIGINT, node TEXT, labels TEXT, millicores BIGINT, bytes BIGINT);
CREATE TABLE IF NOT EXISTS v1_label_values (month_starts BIGINT, name TEXT, value TEXT);
CREATE TABLE IF NOT EXISTS v1_hourly_rates (factor TEXT, starts BIGINT, value TEXT);
CREATE TABLE IF NOT EXISTS v1_restores (id TEXT, taken BIGINT, restored BIGINT);
