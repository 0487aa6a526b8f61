# The names that ipmi_exporter and node_exporter use. The instance label is the node's name.
groups:
  - name: powermon-compatibility
    rules:
      - record: ipmi_dcmi_power_consumption_watts
        expr: label_replace(max by (node) (powermon_node_power_watts), "instance", "$1", "node", "(.*)")
      - record: node_rapl_package_joules_total
        expr: >-
          max by (node, instance, index) (label_replace(label_replace(
            powermon_zone_energy_joules_total{zone=~"(package-|Esocket)[^/]+"},
            "index", "$2", "zone", "(package-|Esocket)(.+)"),
            "instance", "$1", "node", "(.*)"))
