# For `promtool test rules`. Each case has a time at which its alert is quiet, and one at which it fires.
rule_files:
  - ../charts/powermon/files/alerts.yaml
  - ../charts/powermon/files/compatibility.yaml
  - ../charts/powermon/files/kepler.yaml
  - ../charts/powermon/files/tokens.yaml
evaluation_interval: 1m
tests:
  - name: PowermonHandleDrift
    interval: 1m
    input_series:
      - {series: 'powermon_monitor_drifting_nodes{monitor="m",action="CoolingDown"}', values: '0 2x10'}
      - {series: 'powermon_monitor_drifting_nodes{monitor="m",action="GaveUp"}', values: '1x11'}
    alert_rule_test:
      - {eval_time: 5m, alertname: PowermonHandleDrift}
      - eval_time: 7m
        alertname: PowermonHandleDrift
        exp_alerts:
          - exp_labels: {severity: warning, monitor: m}
            exp_annotations: {summary: "2 agents of monitor m leak handles, or hang in a read of their GPUs."}

  - name: PowermonRestartsFutile
    interval: 1m
    input_series:
      - {series: 'powermon_monitor_drifting_nodes{monitor="m",action="GaveUp"}', values: '0 0 2'}
    alert_rule_test:
      - {eval_time: 1m, alertname: PowermonRestartsFutile}
      - eval_time: 2m
        alertname: PowermonRestartsFutile
        exp_alerts:
          - exp_labels: {severity: warning, monitor: m}
            exp_annotations: {summary: "The operator gave up restarting 2 agents of monitor m."}

  - name: PowermonIpmiHandlePressure
    interval: 1m
    input_series:
      - {series: 'powermon_monitor_ipmi_pressure_nodes{monitor="m"}', values: '0 3x5'}
    alert_rule_test:
      - {eval_time: 1m, alertname: PowermonIpmiHandlePressure}
      - eval_time: 3m
        alertname: PowermonIpmiHandlePressure
        exp_alerts:
          - exp_labels: {severity: warning, monitor: m}
            exp_annotations: {summary: "3 nodes of monitor m are running out of IPMI handles."}

  - name: PowermonNodesStale
    interval: 1m
    input_series:
      - {series: 'powermon_monitor_nodes{monitor="m",state="stale"}', values: '0 1x15'}
      - {series: 'powermon_monitor_nodes{monitor="m",state="agent_lost"}', values: '0 1x15'}
      - {series: 'powermon_monitor_nodes{monitor="m",state="off"}', values: '5x16'}
      - {series: 'powermon_monitor_nodes{monitor="m",state="unmeasured"}', values: '9x16'}
    alert_rule_test:
      - {eval_time: 9m, alertname: PowermonNodesStale}
      - eval_time: 12m
        alertname: PowermonNodesStale
        exp_alerts:
          - exp_labels: {severity: warning, monitor: m}
            exp_annotations: {summary: "2 nodes of monitor m have stopped reporting."}

  - name: PowermonSourceLost
    interval: 1m
    input_series:
      - {series: 'powermon_node_power_watts{node="lost",source="dcmi"}', values: '300 300 stale'}
      - {series: 'powermon_agent_build_info{node="lost"}', values: '1x30'}
      - {series: 'powermon_node_power_watts{node="fell-back",source="dcmi"}', values: '300 300 stale'}
      - {series: 'powermon_node_power_watts{node="fell-back",source="sensors"}', values: '_ _ 290x28'}
      - {series: 'powermon_agent_build_info{node="fell-back"}', values: '1x30'}
      - {series: 'powermon_node_power_watts{node="removed",source="dcmi"}', values: '300 300 stale'}
    alert_rule_test:
      - {eval_time: 10m, alertname: PowermonSourceLost}
      - eval_time: 20m
        alertname: PowermonSourceLost
        exp_alerts:
          - exp_labels: {severity: warning, node: lost}
            exp_annotations: {summary: "Node lost has lost a reading that it had within the last day."}

  - name: PowermonBudgetWarning
    interval: 1m
    input_series:
      - {series: 'powermon_budget_state{budget="racks",group="a",state="Warning"}', values: '0 1'}
      - {series: 'powermon_budget_alert_watts{budget="racks",group="a"}', values: '_ 1100000'}
      - {series: 'powermon_budget_limit_watts{budget="racks",group="a"}', values: '1200000 1200000'}
    alert_rule_test:
      - {eval_time: 0m, alertname: PowermonBudgetWarning}
      - eval_time: 1m
        alertname: PowermonBudgetWarning
        exp_alerts:
          - exp_labels: {severity: warning, budget: racks, group: a}
            exp_annotations:
              summary: "Group a of budget racks is near its limit of 1200000 W, with 1100000 W."
              description: >-
                Who draws it:
                kubectl get pbud racks -o jsonpath='{.status.groups[?(@.name=="a")].topPods}'
              runbook_url: docs/overload.md

  - name: PowermonBudgetOver
    interval: 1m
    input_series:
      - {series: 'powermon_budget_state{budget="racks",group="a",state="Over"}', values: '0 1'}
      - {series: 'powermon_budget_alert_watts{budget="racks",group="a"}', values: '_ 1300000'}
      - {series: 'powermon_budget_limit_watts{budget="racks",group="a"}', values: '1200000 1200000'}
    alert_rule_test:
      - {eval_time: 0m, alertname: PowermonBudgetOver}
      - eval_time: 1m
        alertname: PowermonBudgetOver
        exp_alerts:
          - exp_labels: {severity: critical, budget: racks, group: a}
            exp_annotations:
              summary: "Group a of budget racks is over its limit of 1200000 W, with 1300000 W."
              description: >-
                Who draws it:
                kubectl get pbud racks -o jsonpath='{.status.groups[?(@.name=="a")].topPods}'
              runbook_url: docs/overload.md

  - name: only a judgement ends a budget alert
    interval: 1m
    input_series:
      - {series: 'powermon_budget_state{budget="racks",group="a",state="Over"}', values: '1 1 stale _x17 0x5'}
      - {series: 'powermon_budget_state{budget="deleted",group="a",state="Warning"}', values: '1 1 stale'}
      - {series: 'powermon_operator_judging', values: '1 1 0x17 1x5'}
    alert_rule_test:
      - eval_time: 19m
        alertname: PowermonBudgetOver
        exp_alerts:
          - exp_labels: {severity: critical, budget: racks, group: a}
            exp_annotations:
              summary: "Group a of budget racks is over its limit. Its watts are not known, since no operator judges it now."
              description: >-
                Who draws it:
                kubectl get pbud racks -o jsonpath='{.status.groups[?(@.name=="a")].topPods}'
              runbook_url: docs/overload.md
      - {eval_time: 21m, alertname: PowermonBudgetOver}
      - {eval_time: 21m, alertname: PowermonBudgetWarning}

  - name: PowermonStatusOld
    interval: 1m
    input_series:
      - {series: 'powermon_monitor_update_timestamp_seconds{monitor="fresh",pod="leader"}', values: '0+60x10'}
      - {series: 'powermon_monitor_update_timestamp_seconds{monitor="fresh",pod="cut-off"}', values: '0x10'}
      - {series: 'powermon_budget_update_timestamp_seconds{budget="old"}', values: '0 60x9'}
    alert_rule_test:
      - {eval_time: 4m, alertname: PowermonStatusOld}
      - eval_time: 8m
        alertname: PowermonStatusOld
        exp_alerts:
          - exp_labels: {severity: warning, budget: old}
            exp_annotations: {summary: "The status of old has not been confirmed for over 3 minutes."}

  - name: PowermonBudgetUnknown
    interval: 1m
    input_series:
      - {series: 'powermon_budget_state{budget="racks",group="b",state="Unknown"}', values: '1x20'}
    alert_rule_test:
      - {eval_time: 10m, alertname: PowermonBudgetUnknown}
      - eval_time: 16m
        alertname: PowermonBudgetUnknown
        exp_alerts:
          - exp_labels: {severity: warning, budget: racks, group: b}
            exp_annotations: {summary: "Group b of budget racks cannot be judged."}

  - name: PowermonPduSilent
    interval: 1m
    input_series:
      - {series: 'powermon_budget_silent_pdus{budget="racks",group="a"}', values: '0x20'}
      - {series: 'powermon_budget_silent_pdus{budget="racks",group="b"}', values: '2x20'}
    alert_rule_test:
      - {eval_time: 10m, alertname: PowermonPduSilent}
      - eval_time: 16m
        alertname: PowermonPduSilent
        exp_alerts:
          - exp_labels: {severity: warning, budget: racks, group: b}
            exp_annotations: {summary: "2 PDUs of group b of budget racks have no reading."}

  - name: PowermonOperatorAbsent
    interval: 1m
    input_series:
      - {series: 'powermon_operator_leader{pod="a"}', values: '1 1 0x10'}
    alert_rule_test:
      - {eval_time: 4m, alertname: PowermonOperatorAbsent}
      - eval_time: 8m
        alertname: PowermonOperatorAbsent
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "No powermon operator leads, so budgets and drift go unwatched."}

  - name: accounting
    interval: 1m
    input_series:
      - {series: 'powermon_ledger_up', values: '1 0x19 1x40'}
      - {series: 'powermon_accounting_failing_nodes', values: '0x29 2x30'}
    alert_rule_test:
      - {eval_time: 10m, alertname: PowermonAccountingFailing}
      - &failing
        eval_time: 18m
        alertname: PowermonAccountingFailing
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Energy is not being accounted rightly. The monitors' Accounting condition says why."}
      - {eval_time: 25m, alertname: PowermonAccountingFailing}
      - {<<: *failing, eval_time: 50m}

  - name: compatibility
    interval: 1m
    input_series:
      - {series: 'powermon_node_power_watts{node="n1",instance="pod:9747",source="dcmi"}', values: '354'}
      - {series: 'powermon_zone_energy_joules_total{node="n1",zone="package-1"}', values: '900'}
      - {series: 'powermon_zone_energy_joules_total{node="n1",zone="package-1/dram"}', values: '100'}
    promql_expr_test:
      - expr: ipmi_dcmi_power_consumption_watts
        exp_samples:
          - {labels: 'ipmi_dcmi_power_consumption_watts{node="n1",instance="n1"}', value: 354}
      - expr: node_rapl_package_joules_total
        exp_samples:
          - {labels: 'node_rapl_package_joules_total{node="n1",instance="n1",index="1"}', value: 900}

  - name: kepler
    interval: 1m
    input_series:
      - {series: 'powermon_node_power_watts{node="n1",instance="pod:9747",source="dcmi"}', values: '354x12'}
      - {series: 'powermon_zone_energy_joules_total{node="n1",zone="package-0"}', values: '0+3000x8 24000x4'}
      - {series: 'powermon_zone_energy_joules_total{node="n1",zone="package-1"}', values: '0+1200x8 9600x4'}
      - {series: 'powermon_zone_energy_joules_total{node="n1",zone="package-1/dram"}', values: '0+600x8 4800x4'}
      - {series: 'powermon_cpu_memory_power_watts{node="n1",source="rapl"}', values: '80x8 stale _ _ 80'}
      - {series: 'powermon_cpu_memory_gap_seconds_total{node="n1"}', values: '0x8 60+60x3'}
      - {series: 'powermon_gpu_power_watts{node="n1",gpu="GPU-a"}', values: '400'}
      - {series: 'powermon_gpu_energy_joules_total{node="n1",gpu="GPU-a"}', values: '9000'}
    promql_expr_test:
      - expr: '{__name__=~"kepler_(platform|node_gpu)_.*"}'
        exp_samples:
          - {labels: 'kepler_platform_watts{node_name="n1",source="dcmi"}', value: 354}
          - {labels: 'kepler_node_gpu_watts{node_name="n1",gpu="GPU-a",gpu_uuid="GPU-a"}', value: 400}
          - {labels: 'kepler_node_gpu_joules_total{node_name="n1",gpu="GPU-a",gpu_uuid="GPU-a"}', value: 9000}
      - expr: '{__name__=~"kepler_node_cpu_.*"}'
        eval_time: 8m
        exp_samples:
          - {labels: 'kepler_node_cpu_joules_total{node_name="n1",zone="package"}', value: 33600}
          - {labels: 'kepler_node_cpu_joules_total{node_name="n1",zone="dram"}', value: 4800}
          - {labels: 'kepler_node_cpu_watts{node_name="n1",zone="package"}', value: 70}
          - {labels: 'kepler_node_cpu_watts{node_name="n1",zone="dram"}', value: 10}
      - {expr: kepler_node_cpu_watts, eval_time: 10m}
      - {expr: kepler_node_cpu_watts, eval_time: 12m}

  - name: joules for each token
    interval: 1m
    input_series:
      - {series: 'powermon_node_power_watts{node="n1"}', values: '900x20'}
      - {series: 'powermon_node_gap_seconds_total{node="n1"}', values: '7x20'}
      # n2 has no reading in its eleventh minute.
      - {series: 'powermon_node_power_watts{node="n2"}', values: '900x20'}
      - {series: 'powermon_node_gap_seconds_total{node="n2"}', values: '0x10 60x9'}
      # 400 W for 100 tokens a second, from two engines. It is idle after 12 minutes.
      - {series: 'powermon_pod_energy_joules_total{node="n1",namespace="chat",pod="a",component="gpu"}', values: '0+18000x20'}
      - {series: 'powermon_pod_energy_joules_total{node="n1",namespace="chat",pod="a",component="node"}', values: '0+6000x20'}
      - {series: 'vllm:generation_tokens_total{namespace="chat",pod="a",engine="0"}', values: '0+4500x12 54000x7'}
      - {series: 'vllm:generation_tokens_total{namespace="chat",pod="a",engine="1"}', values: '0+1500x12 18000x7'}
      # 200 W and 300 W for 50 tokens a second.
      - {series: 'powermon_pod_energy_joules_total{node="n1",namespace="large",pod="leader",component="gpu"}', values: '0+12000x20'}
      - {series: 'powermon_pod_energy_joules_total{node="n2",namespace="large",pod="worker",component="gpu"}', values: '0+18000x10 180000+18000x9'}
      - {series: 'vllm:generation_tokens_total{namespace="large",pod="leader"}', values: '0+3000x20'}
      # One of its two servers is on a node that has no agent.
      - {series: 'powermon_pod_energy_joules_total{node="n1",namespace="half",pod="a",component="gpu"}', values: '0+6000x20'}
      - {series: 'vllm:generation_tokens_total{namespace="half",pod="a"}', values: '0+3000x20'}
      - {series: 'vllm:generation_tokens_total{namespace="half",pod="b"}', values: '0+3000x20'}
    promql_expr_test:
      - expr: namespace_pod:powermon_joules_per_token:rate5m{namespace!="large"}
        eval_time: 8m
        exp_samples:
          - {labels: 'namespace_pod:powermon_joules_per_token:rate5m{namespace="chat",pod="a"}', value: 4}
          - {labels: 'namespace_pod:powermon_joules_per_token:rate5m{namespace="half",pod="a"}', value: 2}
      - expr: namespace:powermon_joules_per_token:rate5m
        eval_time: 8m
        exp_samples:
          - &chat {labels: 'namespace:powermon_joules_per_token:rate5m{namespace="chat"}', value: 4}
          - &large {labels: 'namespace:powermon_joules_per_token:rate5m{namespace="large"}', value: 10}
      - {expr: 'namespace:powermon_joules_per_token:rate5m', eval_time: 12m, exp_samples: [*chat]}
      - {expr: 'namespace:powermon_joules_per_token:rate5m', eval_time: 19m, exp_samples: [*large]}
      - {expr: 'namespace_pod:powermon_joules_per_token:rate5m{namespace="chat"}', eval_time: 19m}

  - name: joules for each token, after an agent was away for three minutes
    interval: 1m
    input_series:
      - {series: 'powermon_node_power_watts{node="n1"}', values: '600x10 stale _ _ 600x10'}
      - {series: 'powermon_node_gap_seconds_total{node="n1"}', values: '0x10 stale _ _ 200x10'}
      - {series: 'powermon_pod_energy_joules_total{node="n1",namespace="chat",pod="a"}', values: '0+36000x10 stale _ _ 6000+36000x10'}
      - {series: 'vllm:generation_tokens_total{namespace="chat",pod="a"}', values: '0+6000x24'}
    promql_expr_test:
      - {expr: 'namespace:powermon_joules_per_token:rate5m', eval_time: 16m}
      - expr: namespace:powermon_joules_per_token:rate5m
        eval_time: 20m
        exp_samples: [{labels: 'namespace:powermon_joules_per_token:rate5m{namespace="chat"}', value: 6}]
