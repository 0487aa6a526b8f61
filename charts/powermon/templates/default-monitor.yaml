{{- with .Values.defaultMonitor }}
{{- if and .enabled (eq .createdBy "Operator") .spec }}
{{- fail "defaultMonitor.spec needs defaultMonitor.createdBy=Helm" }}
{{- end }}
{{- if and .enabled (eq .createdBy "Helm") }}
apiVersion: powermon.io/v1alpha1
kind: PowerMonitor
metadata:
  name: {{ .name | quote }}
  {{- include "powermon.metadata" (dict "root" $) | nindent 2 }}
spec:
  {{- .spec | default dict | toYaml | nindent 2 }}
{{- end }}
{{- end }}
