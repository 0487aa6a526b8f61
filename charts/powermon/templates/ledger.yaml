{{- $accounting := .Values.accounting }}
{{- with $accounting.postgresql.url }}
{{- if not (regexMatch "^(jdbc:postgresql|postgresql|postgres)://[^$ ]+$" .) }}
{{- fail "accounting.postgresql.url must look like postgresql://HOST:PORT/DATABASE" }}
{{- end }}
{{- if regexMatch "(?i)^[^?]*@|password=" . }}
{{- fail "accounting.postgresql.url must hold no user or password; put them in accounting.postgresql.secretName" }}
{{- end }}
{{- end }}
{{- if eq (include "powermon.ledger" .) "sqlite" }}
{{- if gt (int .Values.operator.replicas) 1 }}
{{- fail "SQLite takes one operator; set operator.replicas to 1, or accounting.postgresql.url" }}
{{- end }}
{{- if not $accounting.volume.existingClaim }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: powermon-ledger
  namespace: {{ .Release.Namespace }}
  {{- include "powermon.metadata" (dict "root" . "annotations" (dict "helm.sh/resource-policy" "keep")) | nindent 2 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with $accounting.volume.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ $accounting.volume.size }}}
{{- end }}
{{- end }}
