{{/* Takes the root, a name, and optionally annotations. */}}
{{- define "powermon.serviceAccount" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .name }}
  namespace: {{ .root.Release.Namespace }}
  {{- include "powermon.metadata" . | nindent 2 }}
{{- end }}

{{/* The top of a Role or ClusterRole, after its binding to the account of the same name. Its rules follow. */}}
{{- define "powermon.boundRole" }}
{{- $namespaced := eq .kind "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
metadata:
  name: {{ .name }}
  {{- if $namespaced }}
  namespace: {{ .root.Release.Namespace }}
  {{- end }}
  {{- include "powermon.metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ .kind }}, name: {{ .name }}}
subjects:
  - kind: ServiceAccount
    name: {{ .name }}
    namespace: {{ .root.Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}
metadata:
  name: {{ .name }}
  {{- if $namespaced }}
  namespace: {{ .root.Release.Namespace }}
  {{- end }}
  {{- include "powermon.metadata" . | nindent 2 }}
{{- end }}
