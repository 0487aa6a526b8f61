{{/* postgresql, sqlite, or nothing when accounting is off. */}}
{{- define "powermon.ledger" -}}
{{- if .Values.accounting.postgresql.url }}postgresql{{ else if .Values.accounting.enabled }}sqlite{{ end }}
{{- end }}

{{/* Takes the postgresql values. With a CA, the server's certificate and name are checked. */}}
{{- define "powermon.ledgerUrl" -}}
{{- .url }}
{{- if .caSecretName }}
{{- contains "?" .url | ternary "&" "?" }}sslrootcert=/etc/powermon/ledger-ca/{{ .caKey | default "ca.crt" }}
{{- if not (contains "sslmode=" .url) }}&sslmode=verify-full{{ end }}
{{- end }}
{{- end }}

{{/* The operator's LedgerConfig. Takes the accounting values. */}}
{{- define "powermon.ledgerEnv" -}}
{{- if .postgresql.url -}}
- name: POWERMON_LEDGER_URL
  value: {{ include "powermon.ledgerUrl" .postgresql | quote }}
{{- if .postgresql.secretName }}
{{- /* Optional, so that a missing Secret is a condition and live monitoring goes on. */}}
{{- range $name, $key := dict "USER" .postgresql.usernameKey "PASSWORD" .postgresql.passwordKey }}
- name: POWERMON_LEDGER_{{ $name }}
  valueFrom: {secretKeyRef: {name: {{ quote $.postgresql.secretName }}, key: {{ quote $key }}, optional: true}}
{{- end }}
{{- end }}
{{- else -}}
- name: POWERMON_LEDGER_FOLDER
  value: /var/lib/powermon-ledger
{{- end }}
{{- $settings := dict "TIME_ZONE" .timeZone "RETENTION_MONTHS" .retentionMonths "ANNOTATE_JOBS" .annotateJobs
  "PUE" .pue "PRICE_PER_KWH" .pricePerKwh "CO2_GRAMS_PER_KWH" .co2GramsPerKwh "CLOSE_AFTER_DAYS" .closeAfterDays }}
{{- range $name, $value := dict "IDLE" .idle "CURRENCY" .currency "CLUSTER_NAME" .clusterName "PAUSED" .paused
  "SHARED_NAMESPACES" (join "," .sharedNamespaces) }}
{{- if $value }}{{ $_ := set $settings $name $value }}{{ end }}
{{- end }}
{{- if .labels }}
{{- $_ := set $settings "LABELS" (join "," .labels) }}
{{- $_ := set $settings "MAX_LABEL_VALUES" (.maxLabelValues | default 1000 | int) }}
{{- end }}
{{- with .nodeLabels }}{{ $_ := set $settings "NODE_LABELS" (join "," .) }}{{ end }}
{{- with .tariffs }}{{ $_ := set $settings "TARIFFS" (toJson .) }}{{ end }}
{{- range $name, $value := $settings }}
{{- if not (kindIs "invalid" $value) }}
- name: POWERMON_LEDGER_{{ $name }}
  value: {{ quote $value }}
{{- end }}
{{- end }}
{{- end }}
