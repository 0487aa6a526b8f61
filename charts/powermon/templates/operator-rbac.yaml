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
  {{- if include "powermon.meter" . }}
  - apiGroups: [powermon.io]
    resources: [powermeters]
    verbs: [list, watch]
  - apiGroups: [powermon.io]
    resources: [powermeters/status]
    verbs: [patch]
  {{- end }}
  {{- if include "powermon.ledger" . }}
  - apiGroups: [powermon.io]
    resources: [energyrecords]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods{{ if .Values.accounting.labels }}, namespaces{{ end }}]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch{{ if .Values.accounting.annotateJobs }}, patch{{ end }}]
  {{- end }}
  {{- if include "powermon.pageService" . }}
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  {{- end }}
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - powermonitors.powermon.io
      - nodepowers.powermon.io
      - powerbudgets.powermon.io
      - energyrecords.powermon.io
      {{- if include "powermon.meter" . }}
      - powermeters.powermon.io
      {{- end }}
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
