{{/* A pod of the operator's image that fits the restricted Pod Security profile. Takes the root, an account and args.
Hooks pass args, and get no ledger. */}}
{{- define "powermon.operatorPod" -}}
{{- $values := .root.Values -}}
{{- $ledger := and (not .args) (include "powermon.ledger" .root) | default "" -}}
{{- $caSecret := and (eq $ledger "postgresql") $values.accounting.postgresql.caSecretName -}}
{{- $pageService := and (not .args) (include "powermon.pageService" .root) | default "" -}}
serviceAccountName: {{ .account }}
enableServiceLinks: false
{{- if $values.image.pullSecrets }}
imagePullSecrets: {{ include "powermon.pullSecrets" .root }}
{{- end }}
nodeSelector:
  {{- merge (dict) ($values.operator.nodeSelector | default dict) (dict "kubernetes.io/os" "linux") | toYaml | nindent 2 }}
{{- with $values.operator.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
tolerations:
  - {key: powermon.io/budget, operator: Exists}
{{- with $values.operator.tolerations }}
  {{- toYaml . | nindent 2 }}
{{- end }}
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
  {{- /* OpenShift refuses any group but the one that it assigns. */}}
  {{- if and (eq $ledger "sqlite") (not (include "powermon.onOpenShift" .root)) }}
  fsGroup: 65532
  {{- end }}
volumes:
  {{- /* The cluster autoscaler keeps a node whose pod has an emptyDir on disk. */}}
  - name: tmp
    emptyDir: {medium: Memory, sizeLimit: 16Mi}
  {{- if eq $ledger "sqlite" }}
  - name: ledger
    persistentVolumeClaim: {claimName: {{ $values.accounting.volume.existingClaim | default "powermon-ledger" | quote }}}
  {{- end }}
  {{- with $caSecret }}
  - name: ledger-ca
    secret: {{ include "powermon.secretKeys" (dict "name" . "keys" (list ($values.accounting.postgresql.caKey | default "ca.crt"))) }}
  {{- end }}
  {{- if eq $pageService "https" }}
  - name: page-tls
    secret: {{ include "powermon.secretKeys" (dict "name" $values.page.service.tlsSecretName "keys" (list "tls.crt" "tls.key")) }}
  {{- end }}
  {{- with $values.operator.extraVolumes }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
containers:
  - name: operator
    image: {{ include "powermon.image" (dict "root" .root "image" $values.operator.image) | quote }}
    imagePullPolicy: {{ $values.image.pullPolicy }}
    {{- with .args }}
    args: {{ toJson . }}
    {{- end }}
    env:
      {{- /* Users' kustomizations patch this one by its place, so it stays first. */}}
      - name: POWERMON_AGENT_IMAGE
        value: {{ include "powermon.image" (dict "root" .root "image" $values.agent.image) | quote }}
      - name: POWERMON_NAMESPACE
        valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
      - name: POWERMON_POD_NAME
        valueFrom: {fieldRef: {fieldPath: metadata.name}}
      - name: POWERMON_WRITES_PER_SECOND
        value: {{ $values.writesPerSecond | quote }}
      - name: POWERMON_AGENT_TEMPLATE
        {{- /* The kubelet would expand $(NAME), and turns $$ back into $. */}}
        value: |
          {{- include "powermon.agentTemplate" .root | replace "$" "$$" | nindent 10 }}
      {{- if and $values.defaultMonitor.enabled (eq $values.defaultMonitor.createdBy "Operator") }}
      - name: POWERMON_FIRST_MONITOR
        value: {{ $values.defaultMonitor.name | quote }}
      {{- end }}
      {{- with $values.runbookUrl }}
      - name: POWERMON_RUNBOOK_URL
        value: {{ quote . }}
      {{- end }}
      {{- with $values.page.rackLabel }}
      - name: POWERMON_RACK_LABEL
        value: {{ quote . }}
      {{- end }}
      {{- with $values.page.modelLabel }}
      - name: POWERMON_MODEL_LABEL
        value: {{ quote . }}
      {{- end }}
      {{- if $pageService }}
      - name: POWERMON_SERVICE_PORT
        value: "8091"
      {{- end }}
      {{- if eq $pageService "https" }}
      - name: POWERMON_SERVICE_TLS_FOLDER
        value: /etc/powermon/page-tls
      {{- end }}
      {{- if include "powermon.meter" .root }}
      - name: POWERMON_METER_ENABLED
        value: "true"
      {{- end }}
      {{- if or ($values.metrics).tenants $values.agent.podMetrics }}
      - name: POWERMON_TENANT_METRICS
        value: "true"
      {{- end }}
      {{- if $ledger }}
      {{- include "powermon.ledgerEnv" $values.accounting | nindent 6 }}
      {{- end }}
      - name: QUARKUS_LOG_LEVEL
        value: {{ $values.logging.level | upper | quote }}
      - name: QUARKUS_LOG_CONSOLE_JSON_ENABLED
        value: {{ eq $values.logging.format "json" | quote }}
      {{- with $values.operator.extraEnv }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
    resources:
      {{- toYaml $values.operator.resources | nindent 6 }}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
    volumeMounts:
      - {name: tmp, mountPath: /tmp}
      {{- if eq $ledger "sqlite" }}
      - {name: ledger, mountPath: /var/lib/powermon-ledger}
      {{- end }}
      {{- if $caSecret }}
      - {name: ledger-ca, mountPath: /etc/powermon/ledger-ca, readOnly: true}
      {{- end }}
      {{- if eq $pageService "https" }}
      - {name: page-tls, mountPath: /etc/powermon/page-tls, readOnly: true}
      {{- end }}
      {{- with $values.operator.extraVolumeMounts }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
{{- end }}
