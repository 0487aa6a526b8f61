{{- $account := dict "root" . "name" "powermon-operator" }}
{{- include "powermon.serviceAccount" $account }}
{{- include "powermon.boundRole" (merge (dict "kind" "ClusterRole") $account) }}
rules:
  - apiGroups: [powermon.io]
    resources: [powermonitors, powerbudgets]
    verbs: [get, list, watch]
  {{- if and .Values.defaultMonitor.enabled (eq .Values.defaultMonitor.createdBy "Operator") }}
  - apiGroups: [powermon.io]
    resources: [powermonitors]
    verbs: [create]
  {{- end }}
  - apiGroups: [powermon.io]
    resources: [nodepowers]
    verbs: [list, watch, create, update]
  - apiGroups: [powermon.io]
    resources: [powermonitors/status, nodepowers/status, powerbudgets/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  {{- if include "powermon.ledger" . }}
  - apiGroups: [powermon.io]
    resources: [energyrecords]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch{{ if .Values.accounting.annotateJobs }}, patch{{ end }}]
  {{- end }}
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - powermonitors.powermon.io
      - nodepowers.powermon.io
      - powerbudgets.powermon.io
      - energyrecords.powermon.io
      - powermonitors.kepler.system.sustainable.computing.io
    verbs: [get]
{{- include "powermon.boundRole" (merge (dict "kind" "Role") $account) }}
rules:
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [list, watch, create, update]
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [powermon-operator]
    verbs: [get, update, patch]
