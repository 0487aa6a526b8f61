-- Converts the energy of one day of version 1. v1_energy has all of it, but by one subject at a time and without hours.
-- v1_allocations has labels, reservations and hours, but may lack what the first release wrote.

-- 1. v1_sums gets the sums by one attribute: the allocations' quarter hours and hours, and their days.
<empty> v1_sums;

INSERT INTO v1_sums
SELECT CASE quarters WHEN 1 THEN 'QUARTER' ELSE 'HOUR' END, starts, starts + seconds, attribute, value, node, FALSE,
  active, idle, reserved, gpu_active, gpu_idle, 0, measured, flags
FROM v1_rollups CROSS JOIN v1_allocations CROSS JOIN v1_groups
WHERE name NOT IN ('pods', 'tenants') AND rollup_id = id AND starts >= <starts> AND starts < <ends>
  AND (quarters = 0 OR starts >= <quartersFrom>) AND subject = node + tenant; -- one of the two is 0

INSERT INTO v1_sums
SELECT 'DAY', <starts>, <ends>, attribute, value, node_state, FALSE,
  SUM(active), SUM(idle), SUM(reserved), SUM(gpu_active), SUM(gpu_idle), 0, SUM(measured), <flags>
FROM v1_sums WHERE grain = 'HOUR' GROUP BY attribute, value, node_state;

-- 2. The rest is what v1_energy has beyond those. A node's goes to the state that has only its name, if it has joules.
INSERT INTO v1_sums
SELECT grain, starts, CASE grain WHEN 'DAY' THEN <ends> ELSE starts + 900 END, attribute, value,
  COALESCE(CASE WHEN SUM(active) = 0 AND SUM(idle) = 0 THEN MIN(node_state) END, MIN(subject)), TRUE,
  SUM(active), SUM(idle), 0, SUM(gpu_active), SUM(gpu_idle), SUM(gpu_unused), SUM(measured), <flags>
FROM (
  SELECT CASE series % 2 WHEN 1 THEN 'DAY' ELSE 'QUARTER' END AS grain, starts, attribute, value, v1_groups.subject,
    CAST(NULL AS BIGINT) AS node_state,
    CASE series / 8 WHEN 0 THEN active ELSE 0 END AS active, CASE series / 8 WHEN 0 THEN idle ELSE 0 END AS idle,
    CASE series / 8 WHEN 1 THEN active ELSE 0 END AS gpu_active, CASE series / 8 WHEN 1 THEN idle ELSE 0 END AS gpu_idle,
    CASE series / 8 WHEN 2 THEN active ELSE 0 END AS gpu_unused, measured,
    CASE WHEN attribute = 'namespace' OR series < 8 THEN flags ELSE 0 END AS flags -- a node's own GPU energy is no estimate
  FROM v1_energy CROSS JOIN v1_groups
  WHERE series IN (0, 1, 4, 5, 6, 7, 8, 9, 12, 13, 14, 15, 20, 21) AND starts >= <starts> AND starts < <ends>
    AND (series % 2 = 1 OR starts >= <quartersFrom>) AND v1_groups.subject = v1_energy.subject
  UNION ALL
  SELECT grain, starts, attribute, value, NULL, node_state, -active, -idle, -gpu_active, -gpu_idle, 0, -measured, 0
  FROM v1_sums WHERE grain <> 'HOUR' AND attribute IN ('namespace', 'node', 'monitor')) differences
GROUP BY grain, starts, attribute, value HAVING MIN(subject) IS NOT NULL;

-- 3. The rest has no hours. Its quarter hours stand in for them, and the whole day for what those lack.
INSERT INTO v1_sums
SELECT 'HOUR', starts, ends, attribute, value, node_state, TRUE, active, idle, 0, gpu_active, gpu_idle, 0, measured, flags
FROM v1_sums WHERE is_rest AND grain = 'QUARTER' AND (active <> 0 OR idle <> 0);

INSERT INTO v1_sums
SELECT 'HOUR', <starts>, <ends>, attribute, value, MAX(CASE sign WHEN 1 THEN node_state END), TRUE,
  SUM(sign * active), SUM(sign * idle), 0, SUM(sign * gpu_active), SUM(sign * gpu_idle), 0, SUM(sign * measured), <flags>
FROM (SELECT CASE grain WHEN 'DAY' THEN 1 ELSE -1 END AS sign, * FROM v1_sums WHERE is_rest AND grain <> 'QUARTER') signed
GROUP BY attribute, value HAVING SUM(sign * active) <> 0 OR SUM(sign * idle) <> 0;

-- 4. The day's buckets, and the tables of energy.
INSERT INTO buckets (id, grain, starts, ends)
SELECT <lastBucket> + ROW_NUMBER() OVER (ORDER BY starts, ends, grain), grain, starts, ends
FROM (SELECT DISTINCT grain, starts, ends FROM v1_sums) times;

INSERT INTO node_energy (bucket, node_state, active, idle, reserved, gpu_active, gpu_idle, gpu_unused, measured_ms, flags)
SELECT id, node_state, SUM(active), SUM(idle), SUM(reserved), SUM(gpu_active), SUM(gpu_idle), SUM(gpu_unused), SUM(measured), <flags>
FROM v1_sums JOIN buckets USING (grain, starts, ends) WHERE attribute = 'node' GROUP BY id, node_state;

INSERT INTO label_energy (bucket, attribute, value, active, idle, reserved, gpu_active, gpu_idle, measured_ms, longest_ms, flags)
SELECT id, attribute, value, SUM(active), SUM(idle), SUM(reserved), SUM(gpu_active), SUM(gpu_idle), SUM(measured), 0, <flags>
FROM v1_sums JOIN buckets USING (grain, starts, ends) WHERE attribute <> 'node' GROUP BY id, attribute, value;

INSERT INTO label_energy (bucket, attribute, value, active, idle, reserved, gpu_active, gpu_idle, measured_ms, longest_ms, flags)
SELECT bucket, attribute, value, SUM(active), SUM(idle), SUM(reserved), SUM(gpu_active), SUM(gpu_idle),
  SUM(<least>(measured, length)), MAX(measured), <flags>
FROM (
  SELECT bucket, attribute, value, SUM(active) AS active, SUM(idle) AS idle, SUM(reserved) AS reserved,
    SUM(gpu_active) AS gpu_active, SUM(gpu_idle) AS gpu_idle, SUM(measured_ms) AS measured,
    1000 * MAX(ends - starts) AS length, <flags> AS flags
  FROM buckets CROSS JOIN node_energy CROSS JOIN v1_node_labels
  WHERE id > <lastBucket> AND bucket > <lastBucket> AND bucket = id AND v1_node_labels.node_state = node_energy.node_state
  GROUP BY bucket, attribute, value, node) nodes
GROUP BY bucket, attribute, value;

INSERT INTO tenant_energy (bucket, tenant, active, idle, reserved, gpu_active, gpu_idle, flags)
SELECT buckets.id, tenant, active, idle, reserved, gpu_active, gpu_idle, flags
FROM v1_rollups CROSS JOIN v1_allocations old CROSS JOIN buckets
WHERE name = 'tenants' AND rollup_id = v1_rollups.id AND old.starts >= <starts> AND old.starts < <ends>
  AND grain = 'HOUR' AND buckets.starts = old.starts AND ends = old.starts + seconds;
