{{/* Object names are fixed, not derived from the release: a cluster has room for one powermon. */}}

{{- define "powermon.labels" -}}
{{- $own := dict "app.kubernetes.io/part-of" "powermon" "app.kubernetes.io/instance" .Release.Name }}
{{- toYaml (merge $own (.Values.commonLabels | default dict)) }}
{{- end }}

{{/* The rest of an object's metadata. Takes the root, and optionally labels and annotations of its own. */}}
{{- define "powermon.metadata" -}}
labels:
  {{- merge (dict) (.labels | default dict) (include "powermon.labels" .root | fromYaml) | toYaml | nindent 2 }}
{{- with merge (dict) (.annotations | default dict) (.root.Values.commonAnnotations | default dict) }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* Takes the root and one component's image values. */}}
{{- define "powermon.image" -}}
{{- $name := list (.root.Values.image.registry | default "" | trimSuffix "/") .image.repository | compact | join "/" }}
{{- if .image.digest }}
{{- printf "%s@%s" $name .image.digest }}
{{- else }}
{{- printf "%s:%s" $name (.image.tag | default .root.Values.image.tag | default .root.Chart.AppVersion) }}
{{- end }}
{{- end }}

{{- define "powermon.pullSecrets" -}}
{{- $secrets := list }}
{{- range .Values.image.pullSecrets }}{{ $secrets = append $secrets (dict "name" .) }}{{ end }}
{{- toJson $secrets }}
{{- end }}

{{/* The operator's AgentTemplate. */}}
{{- define "powermon.agentTemplate" -}}
{{- dict
  "imagePullPolicy" .Values.image.pullPolicy
  "imagePullSecrets" (include "powermon.pullSecrets" . | fromJsonArray)
  "serviceAccountName" "powermon-agent"
  "stateDirectory" .Values.agent.stateDirectory
  "priorityClassName" (.Values.agent.priorityClassName | default "")
  "resources" (.Values.agent.resources | default dict)
  "labels" (merge (dict) (.Values.agent.podLabels | default dict) (include "powermon.labels" . | fromYaml))
  "annotations" (merge (dict) (.Values.agent.podAnnotations | default dict) (.Values.commonAnnotations | default dict))
  "logLevel" .Values.logging.level
  "logFormat" .Values.logging.format
  | toJson }}
{{- end }}

{{/* A pod of the operator's image that fits the restricted Pod Security profile. Takes the root, an account and args.
Hooks pass args, and get no ledger. */}}
{{- define "powermon.operatorPod" -}}
{{- $values := .root.Values -}}
{{- $ledger := and (not .args) (include "powermon.ledger" .root) | default "" -}}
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
{{- with $values.operator.tolerations }}
tolerations:
  {{- toYaml . | nindent 2 }}
{{- end }}
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
  {{- if eq $ledger "sqlite" }}
  fsGroup: 65532
  {{- end }}
volumes:
  - name: tmp
    emptyDir: {sizeLimit: 64Mi}
  {{- if eq $ledger "sqlite" }}
  - name: ledger
    persistentVolumeClaim: {claimName: {{ $values.accounting.volume.existingClaim | default "powermon-ledger" | quote }}}
  {{- end }}
containers:
  - name: operator
    image: {{ include "powermon.image" (dict "root" .root "image" $values.operator.image) | quote }}
    imagePullPolicy: {{ $values.image.pullPolicy }}
    {{- with .args }}
    args: {{ toJson . }}
    {{- end }}
    env:
      - name: POWERMON_AGENT_IMAGE
        value: {{ include "powermon.image" (dict "root" .root "image" $values.agent.image) | quote }}
      - name: POWERMON_NAMESPACE
        valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
      - name: POWERMON_POD_NAME
        valueFrom: {fieldRef: {fieldPath: metadata.name}}
      - name: POWERMON_WRITES_PER_SECOND
        value: {{ $values.writesPerSecond | quote }}
      - name: POWERMON_AGENT_TEMPLATE
        value: {{ include "powermon.agentTemplate" .root | b64enc | quote }}
      {{- if and $values.defaultMonitor.enabled (eq $values.defaultMonitor.createdBy "Operator") }}
      - name: POWERMON_FIRST_MONITOR
        value: {{ $values.defaultMonitor.name | quote }}
      {{- end }}
      {{- with $values.page.rackLabel }}
      - name: POWERMON_RACK_LABEL
        value: {{ quote . }}
      {{- end }}
      {{- if $ledger }}
      {{- include "powermon.ledgerEnv" $values.accounting | nindent 6 }}
      {{- end }}
      - name: QUARKUS_LOG_LEVEL
        value: {{ $values.logging.level | upper | quote }}
      - name: QUARKUS_LOG_CONSOLE_JSON_ENABLED
        value: {{ eq $values.logging.format "json" | quote }}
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
{{- end }}

{{/* The annotations of an object that exists only while a hook runs. */}}
{{- define "powermon.hook" -}}
helm.sh/hook: {{ . }}
helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
