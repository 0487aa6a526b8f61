# Each alert has an entry of its name in docs/reference/troubleshooting.md.
groups:
  - name: powermon
    rules:
      - alert: PowermonHandleDrift
        expr: sum by (monitor) (powermon_monitor_drifting_nodes{action!="GaveUp"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} agents of monitor {{ $labels.monitor }} leak handles, or hang in a read of their GPUs."
      - alert: PowermonRestartsFutile
        expr: sum by (monitor) (powermon_monitor_drifting_nodes{action="GaveUp"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "The operator gave up restarting {{ $value }} agents of monitor {{ $labels.monitor }}."
      - alert: PowermonIpmiHandlePressure
        expr: sum by (monitor) (powermon_monitor_ipmi_pressure_nodes) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} nodes of monitor {{ $labels.monitor }} are running out of IPMI handles."
      - alert: PowermonNodesStale
        expr: sum by (monitor) (powermon_monitor_nodes{state=~"stale|agent_lost"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} nodes of monitor {{ $labels.monitor }} have stopped reporting."
      - alert: PowermonSourceLost
        expr: >-
          (
            (group by (node) (last_over_time(powermon_node_power_watts[1d]))
              unless group by (node) (powermon_node_power_watts))
            or
            (group by (node) (last_over_time(powermon_cpu_memory_power_watts[1d]))
              unless group by (node) (powermon_cpu_memory_power_watts))
          ) and on (node) powermon_agent_build_info
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Node {{ $labels.node }} has lost a reading that it had within the last day."
      # These two go on firing while no operator judges budgets, since silence is no all-clear.
      - alert: PowermonBudgetWarning
        expr: >-
          max by (budget, group) (powermon_budget_state{state="Warning"}) == 1
          or (max by (budget, group) (ALERTS{alertname="PowermonBudgetWarning", alertstate="firing"})
            unless on () (powermon_operator_judging == 1 or powermon_budget_state))
        labels: {severity: warning}
        annotations:
          summary: >-
            {{- $group := printf "{budget=%q,group=%q}" $labels.budget $labels.group -}}
            Group {{ $labels.group }} of budget {{ $labels.budget }} is near its limit
            {{- with printf "max(powermon_budget_limit_watts%s)" $group | query }} of {{ first . | value | printf "%.0f" }} W{{ end }}
            {{- with printf "max(powermon_budget_alert_watts%s)" $group | query }}, with {{ first . | value | printf "%.0f" }} W.
            {{- else }}. Its watts are not known, since no operator judges it now.{{ end }}
          description: &who >-
            Who draws it:
            kubectl get pbud {{ $labels.budget }} -o jsonpath='{.status.groups[?(@.name=="{{ $labels.group }}")].topPods}'
          runbook_url: docs/overload.md
      - alert: PowermonBudgetOver
        expr: >-
          max by (budget, group) (powermon_budget_state{state="Over"}) == 1
          or (max by (budget, group) (ALERTS{alertname="PowermonBudgetOver", alertstate="firing"})
            unless on () (powermon_operator_judging == 1 or powermon_budget_state))
        labels: {severity: critical}
        annotations:
          summary: >-
            {{- $group := printf "{budget=%q,group=%q}" $labels.budget $labels.group -}}
            Group {{ $labels.group }} of budget {{ $labels.budget }} is over its limit
            {{- with printf "max(powermon_budget_limit_watts%s)" $group | query }} of {{ first . | value | printf "%.0f" }} W{{ end }}
            {{- with printf "max(powermon_budget_alert_watts%s)" $group | query }}, with {{ first . | value | printf "%.0f" }} W.
            {{- else }}. Its watts are not known, since no operator judges it now.{{ end }}
          description: *who
          runbook_url: docs/overload.md
      - alert: PowermonBudgetUnknown
        expr: max by (budget, group) (powermon_budget_state{state="Unknown"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Group {{ $labels.group }} of budget {{ $labels.budget }} cannot be judged."
      - alert: PowermonPduSilent
        expr: max by (budget, group) (powermon_budget_silent_pdus) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} PDUs of group {{ $labels.group }} of budget {{ $labels.budget }} have no reading."
      - alert: PowermonOperatorAbsent
        expr: absent(powermon_operator_leader == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No powermon operator leads, so budgets and drift go unwatched.
      - alert: PowermonStatusOld
        expr: >-
          abs(time() - max by (monitor) (powermon_monitor_update_timestamp_seconds)) > 180
          or abs(time() - max by (budget) (powermon_budget_update_timestamp_seconds)) > 180
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The status of {{ or $labels.monitor $labels.budget }} has not been confirmed for over 3 minutes."
      - alert: PowermonAccountingFailing
        expr: max(powermon_ledger_up == bool 0) > 0 or max(powermon_accounting_failing_nodes) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Energy is not being accounted rightly. The monitors' Accounting condition says why.
