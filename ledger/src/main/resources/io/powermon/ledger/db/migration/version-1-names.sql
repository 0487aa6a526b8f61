-- Converts all of version 1 but its energy. Workloads, tenants and nodes' states keep their subjects' ids.

-- The latest stored time counts as the last write, so that times in the future are noticed.
INSERT INTO bounds (opened, last_write, days_since, quarters_since, upgraded)
SELECT opened, (
    SELECT COALESCE(MAX(stored), 0) FROM (
      SELECT opened AS stored FROM v1_ledger UNION ALL SELECT days_since FROM v1_ledger
      UNION ALL SELECT quarters_since FROM v1_ledger UNION ALL SELECT starts FROM v1_days
      UNION ALL SELECT COALESCE(ends, starts) FROM v1_memberships UNION ALL SELECT recorded_until FROM v1_receipts) times),
  days_since, quarters_since, (SELECT COALESCE(MAX(ends), 0) FROM v1_days)
FROM v1_ledger;

INSERT INTO receipts SELECT * FROM v1_receipts;
INSERT INTO owners SELECT * FROM v1_owners;
INSERT INTO spans SELECT *, 0 FROM v1_spans;
INSERT INTO hourly_rates SELECT * FROM v1_hourly_rates;
INSERT INTO restores SELECT *, 0 FROM v1_restores;
INSERT INTO node_problems SELECT node, kind, message, expires FROM v1_node_problems;
INSERT INTO set_aside SELECT node, noted, reason, content FROM v1_set_aside;
INSERT INTO label_values SELECT month_starts, 'CLUSTER', '', name, value FROM v1_label_values;
INSERT INTO jobs
SELECT uid, namespace, name, active, idle, COALESCE(joules, 0), flags, ended_pods, pods, finished, announced, not_before,
  v1_jobs.touched, NULL
FROM v1_jobs LEFT JOIN v1_job_gpus USING (uid);

-- A node that left while the clock was behind is taken to have left at its last period.
INSERT INTO memberships SELECT * FROM v1_memberships;
UPDATE memberships SET ends = COALESCE(
    (SELECT MAX(recorded_until) FROM receipts WHERE node = memberships.node AND recorded_until >= starts), starts)
WHERE ends < starts AND node NOT IN (SELECT node FROM memberships WHERE ends IS NULL);

INSERT INTO workloads (id, last_day, namespace, kind, name)
SELECT id, last_day, namespace, SUBSTR(rest, 1, <position>(rest, <tab>) - 1), SUBSTR(rest, <position>(rest, <tab>) + 1)
FROM (
  SELECT id, last_day, SUBSTR(names, 1, <position>(names, <tab>) - 1) AS namespace,
    SUBSTR(names, <position>(names, <tab>) + 1) AS rest
  FROM (SELECT id, last_day, SUBSTR(label, 3) AS names FROM v1_subjects WHERE SUBSTR(label, 1, 2) = '2' || <tab>) labels) split;

-- No key or value of a label has a character that JSON would escape.
INSERT INTO tenants (id, last_day, namespace, labels)
SELECT id, last_day, MAX(CASE name WHEN 'namespace' THEN value END),
  '{' || COALESCE(STRING_AGG('"' || SUBSTR(name, 7) || '":"' || value || '"', ',' ORDER BY name)
    FILTER (WHERE name LIKE 'label:%'), '') || '}'
FROM v1_attributes JOIN v1_subjects ON id = subject WHERE kind = 9 GROUP BY id, last_day;

INSERT INTO node_states (id, last_day, node, monitor, labels, stored_keys)
SELECT id, last_day, MAX(CASE name WHEN 'node' THEN value END), MAX(CASE name WHEN 'monitor' THEN value END),
  '{' || COALESCE(STRING_AGG('"' || SUBSTR(name, 12) || '":"' || value || '"', ',' ORDER BY name)
    FILTER (WHERE name LIKE 'node-label:%'), '') || '}',
  COALESCE(STRING_AGG(name, ',' ORDER BY name) FILTER (WHERE name NOT IN ('node', 'monitor')), '')
FROM v1_attributes JOIN v1_subjects ON id = subject WHERE kind = 10 GROUP BY id, last_day;

-- For energy of which only the node is known.
INSERT INTO node_states (id, last_day, node, monitor, labels, stored_keys)
SELECT id, last_day, SUBSTR(label, 3), NULL, '{}', '' FROM v1_subjects WHERE SUBSTR(label, 1, 2) = '4' || <tab>;

-- The rest are scratch tables for version-1-day.sql.

-- The one attribute that a subject stands for.
CREATE TABLE v1_groups (subject BIGINT PRIMARY KEY, attribute TEXT, value TEXT) <clustered>;
INSERT INTO v1_groups
SELECT id, CASE SUBSTR(label, 1, 1) WHEN '0' THEN 'namespace' WHEN '4' THEN 'node' ELSE 'monitor' END, SUBSTR(label, 3)
FROM v1_subjects WHERE SUBSTR(label, 1, 2) IN ('0' || <tab>, '4' || <tab>, '6' || <tab>)
UNION ALL
SELECT subject, name, value FROM v1_attributes
WHERE kind = 8 OR (kind = 10 AND name = 'node') OR (kind = 11 AND name = 'monitor');

-- The rows of label_energy that each state's energy counts in, other than its monitor's.
CREATE TABLE v1_node_labels (
  node_state INTEGER, attribute TEXT, value TEXT, node TEXT, PRIMARY KEY (node_state, attribute)) <clustered>;
INSERT INTO v1_node_labels
SELECT id, 'stored_keys', stored_keys, node FROM node_states
UNION ALL
SELECT id, name, value, node FROM v1_attributes JOIN node_states ON id = subject WHERE kind = 10 AND name LIKE 'node-label:%';

CREATE TABLE v1_sums (
  grain TEXT, starts BIGINT, ends BIGINT, attribute TEXT, value TEXT, node_state BIGINT, is_rest BOOLEAN,
  active BIGINT, idle BIGINT, reserved BIGINT, gpu_active BIGINT, gpu_idle BIGINT, gpu_unused BIGINT, measured BIGINT,
  flags SMALLINT);
