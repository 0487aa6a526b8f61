-- Converts the pods and workloads of one quarter hour or day of version 1. A day of quarter hours would be too much to sort.

INSERT INTO pod_energy (bucket, node_state, workload, tenant, active, idle, reserved, gpu_active, gpu_idle, flags)
SELECT <bucket>, node, workload, tenant, active, idle, reserved, gpu_active, gpu_idle, flags FROM v1_allocations
WHERE rollup_id = (SELECT id FROM v1_rollups WHERE name = 'pods' AND quarters = 1 - <isDay>) AND starts = <starts>
ORDER BY node, workload, tenant;

INSERT INTO tenant_energy (bucket, tenant, active, idle, reserved, gpu_active, gpu_idle, flags)
SELECT <bucket>, tenant, SUM(active), SUM(idle), SUM(reserved), SUM(gpu_active), SUM(gpu_idle), <flags> FROM pod_energy
WHERE bucket = <bucket> GROUP BY tenant HAVING (SELECT labels FROM tenants WHERE id = tenant) <> '{}';

-- What v1_energy has beyond the pods has no tenant.
INSERT INTO workload_energy (bucket, workload, tenant, active, idle, reserved, gpu_active, gpu_idle, gpu_unused, flags)
SELECT <bucket>, workload, tenant, SUM(active), SUM(idle), SUM(reserved), SUM(gpu_active), SUM(gpu_idle), SUM(gpu_unused), <flags>
FROM (
  SELECT subject AS workload, 0 AS tenant, 0 AS reserved, flags,
    CASE series / 8 WHEN 0 THEN active ELSE 0 END AS active, CASE series / 8 WHEN 0 THEN idle ELSE 0 END AS idle,
    CASE series / 8 WHEN 1 THEN active ELSE 0 END AS gpu_active, CASE series / 8 WHEN 1 THEN idle ELSE 0 END AS gpu_idle,
    CASE series / 8 WHEN 2 THEN active ELSE 0 END AS gpu_unused
  FROM v1_energy WHERE series IN (2 + <isDay>, 10 + <isDay>, 18 + <isDay>) AND starts = <starts>
  UNION ALL
  SELECT workload, 0, 0, 0, -active, -idle, -gpu_active, -gpu_idle, 0 FROM pod_energy WHERE bucket = <bucket>
  UNION ALL
  SELECT workload, tenant, reserved, flags, active, idle, gpu_active, gpu_idle, 0 FROM pod_energy WHERE bucket = <bucket>) parts
GROUP BY workload, tenant HAVING tenant <> 0 OR SUM(active) <> 0 OR SUM(idle) <> 0 OR SUM(gpu_unused) <> 0;
