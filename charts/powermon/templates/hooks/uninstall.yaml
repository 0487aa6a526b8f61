{{- $account := dict "root" . "name" "powermon-uninstall" "annotations" (include "powermon.hook" "pre-delete" | fromYaml) }}
{{- include "powermon.serviceAccount" $account }}
{{- include "powermon.boundRole" (merge (dict "kind" "ClusterRole") $account) }}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, patch]
  - apiGroups: [powermon.io]
    resources: [powermonitors, nodepowers, powerbudgets]
    verbs: [list]
  - apiGroups: [powermon.io]
    resources: [powermonitors/status, nodepowers/status, powerbudgets/status]
    verbs: [patch]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings]
    resourceNames: [powermon-agent]
    verbs: [delete]
{{- include "powermon.boundRole" (merge (dict "kind" "Role") $account) }}
rules:
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [powermon-operator]
    verbs: [get, patch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [powermon-operator]
    verbs: [delete]
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [deletecollection]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: powermon-uninstall
  namespace: {{ .Release.Namespace }}
  {{- include "powermon.metadata" (dict "root" . "annotations" (merge (dict "helm.sh/hook-weight" "1") $account.annotations)) | nindent 2 }}
spec:
  activeDeadlineSeconds: {{ .Values.uninstall.timeoutSeconds }}
  backoffLimit: 2
  template:
    metadata:
      {{- include "powermon.metadata" (dict "root" .) | nindent 6 }}
    spec:
      restartPolicy: Never
      {{- include "powermon.operatorPod" (dict "root" . "account" $account.name "args" (list "uninstall")) | nindent 6 }}
