{{- if include "powermon.installedByHelm" . }}
{{- $account := dict "root" . "name" "powermon-test" "annotations" (include "powermon.hook" "test" | fromYaml) }}
{{- include "powermon.serviceAccount" $account }}
{{- include "powermon.boundRole" (merge (dict "kind" "ClusterRole") $account) }}
rules:
  - apiGroups: [powermon.io]
    resources: [powermonitors, powerbudgets, nodepowers]
    verbs: [list]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list]
{{- include "powermon.boundRole" (merge (dict "kind" "Role") $account) }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [powermon-operator]
    verbs: [get]
{{- /* The pod stays after a pass, since Helm 3 reads its log last. The uninstall hook deletes it. */}}
{{- $annotations := dict "helm.sh/hook" "test" "helm.sh/hook-weight" "1" "helm.sh/hook-delete-policy" "before-hook-creation" }}
---
apiVersion: v1
kind: Pod
metadata:
  name: powermon-test
  namespace: {{ .Release.Namespace }}
  {{- include "powermon.metadata" (dict "root" . "annotations" $annotations) | nindent 2 }}
spec:
  restartPolicy: Never
  {{- include "powermon.operatorPod" (dict "root" . "account" $account.name "args" (list "check")) | nindent 2 }}
{{- end }}
