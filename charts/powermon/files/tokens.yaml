# Joules for each token that vLLM generates. They need agent.podMetrics. See docs/job-energy.md.
groups:
  - name: powermon-tokens
    rules:
      # A pod's total stands still, or covers only a part of the node, while the node has no whole-node reading.
      # Unlike increase(), the offset also shows an agent that was away at the start of the window.
      - record: namespace_pod:powermon_pod_energy_joules:rate5m
        expr: >-
          sum by (namespace, pod) (rate(powermon_pod_energy_joules_total[5m])
            and on (node) powermon_node_power_watts
            and on (node) powermon_node_gap_seconds_total - powermon_node_gap_seconds_total offset 5m < 1)
      - record: namespace_pod:powermon_joules_per_token:rate5m
        expr: >-
          namespace_pod:powermon_pod_energy_joules:rate5m
          / (sum by (namespace, pod) (rate(vllm:generation_tokens_total[5m])) > 0)
      # For a model on several pods, of which only one counts tokens. A sum that lacks a pod would be too low.
      - record: namespace:powermon_joules_per_token:rate5m
        expr: >-
          sum by (namespace) (namespace_pod:powermon_pod_energy_joules:rate5m)
          / (sum by (namespace) (rate(vllm:generation_tokens_total[5m])) > 0)
          unless on (namespace) ((vllm:generation_tokens_total or powermon_pod_energy_joules_total)
            unless on (namespace, pod) namespace_pod:powermon_pod_energy_joules:rate5m)
