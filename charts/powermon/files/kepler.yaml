# The names of Kepler 0.10 and later that mean the same here. Its pods' figures do not: see docs/reference/monitoring.md.
groups:
  - name: powermon-kepler
    rules:
      - record: kepler_platform_watts
        expr: >-
          max by (node_name, source) (label_replace(powermon_node_power_watts, "node_name", "$1", "node", "(.*)"))
      # Kepler adds up the sockets, and so has one series for the packages and one for their memory.
      - record: kepler_node_cpu_joules_total
        labels: {zone: package}
        expr: >-
          sum by (node_name) (label_replace(
            max by (node, zone) (powermon_zone_energy_joules_total{zone=~"(package-|Esocket)[^/]+"}),
            "node_name", "$1", "node", "(.*)"))
      - record: kepler_node_cpu_joules_total
        labels: {zone: dram}
        expr: >-
          sum by (node_name) (label_replace(
            max by (node, zone) (powermon_zone_energy_joules_total{zone=~".+/dram"}),
            "node_name", "$1", "node", "(.*)"))
      # A total that stands still for want of a reading is not 0 W.
      - record: kepler_node_cpu_watts
        expr: >-
          rate(kepler_node_cpu_joules_total[5m])
          and on (node_name) label_replace(
            powermon_cpu_memory_power_watts and on (node) increase(powermon_cpu_memory_gap_seconds_total[5m]) < 1,
            "node_name", "$1", "node", "(.*)")
      - record: kepler_node_gpu_watts
        expr: >-
          max by (node_name, gpu, gpu_uuid) (label_replace(label_replace(powermon_gpu_power_watts,
            "gpu_uuid", "$1", "gpu", "(.*)"),
            "node_name", "$1", "node", "(.*)"))
      - record: kepler_node_gpu_joules_total
        expr: >-
          max by (node_name, gpu, gpu_uuid) (label_replace(label_replace(powermon_gpu_energy_joules_total,
            "gpu_uuid", "$1", "gpu", "(.*)"),
            "node_name", "$1", "node", "(.*)"))
