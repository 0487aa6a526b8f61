{{- if and .Values.uninstall.run (include "powermon.installedByHelm" .) }}
{{- fail "uninstall.run is for a rendered chart; here, run `helm uninstall`" }}
{{- end }}
{{- if or .Values.uninstall.run (include "powermon.installedByHelm" .) }}
{{- $account := dict "root" . "name" "powermon-uninstall" }}
{{- $job := dict "root" . }}
{{- $meter := include "powermon.meter" . }}
{{- if not .Values.uninstall.run }}
{{- $hook := include "powermon.hook" "pre-delete" | fromYaml }}
{{- $account = set $account "annotations" $hook }}
{{- $job = set $job "annotations" (merge (dict "helm.sh/hook-weight" "1") $hook) }}
{{- end }}
{{- include "powermon.serviceAccount" $account }}
{{- include "powermon.boundRole" (merge (dict "kind" "ClusterRole") $account) }}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, patch]
  - apiGroups: [powermon.io]
    resources: [powermonitors, nodepowers, powerbudgets{{ if $meter }}, powermeters{{ end }}]
    verbs: [list]
  - apiGroups: [powermon.io]
    resources: [powermonitors/status, nodepowers/status, powerbudgets/status{{ if $meter }}, powermeters/status{{ end }}]
    verbs: [patch]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings]
    resourceNames: [powermon-agent]
    verbs: [delete]
{{- include "powermon.boundRole" (merge (dict "kind" "Role") $account) }}
rules:
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [powermon-operator{{ if $meter }}, powermon-meter{{ end }}]
    verbs: [get, patch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [powermon-operator{{ if $meter }}, powermon-meter{{ end }}]
    verbs: [delete]
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [deletecollection]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods]
    resourceNames: [powermon-test]
    verbs: [delete]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: powermon-uninstall
  namespace: {{ .Release.Namespace }}
  {{- include "powermon.metadata" $job | nindent 2 }}
spec:
  activeDeadlineSeconds: {{ .Values.uninstall.timeoutSeconds }}
  backoffLimit: 2
  template:
    metadata:
      {{- include "powermon.metadata" (dict "root" .) | nindent 6 }}
    spec:
      restartPolicy: Never
      {{- include "powermon.operatorPod" (dict "root" . "account" $account.name "args" (list "uninstall")) | nindent 6 }}
{{- end }}
