{{- $account := dict "root" . "name" "powermon-test" "annotations" (include "powermon.hook" "test" | fromYaml) }}
{{- include "powermon.serviceAccount" $account }}
{{- include "powermon.boundRole" (merge (dict "kind" "ClusterRole") $account) }}
rules:
  - apiGroups: [powermon.io]
    resources: [powermonitors]
    verbs: [list]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [powermon-operator]
    verbs: [get]
---
apiVersion: v1
kind: Pod
metadata:
  name: powermon-test
  namespace: {{ .Release.Namespace }}
  {{- include "powermon.metadata" (dict "root" . "annotations" (merge (dict "helm.sh/hook-weight" "1") $account.annotations)) | nindent 2 }}
spec:
  restartPolicy: Never
  {{- include "powermon.operatorPod" (dict "root" . "account" $account.name "args" (list "check")) | nindent 2 }}
