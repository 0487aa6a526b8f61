{{/* The operator's AgentTemplate. */}}
{{- define "powermon.agentTemplate" -}}
{{- $agent := .Values.agent }}
{{- $annotations := merge (dict) ($agent.podAnnotations | default dict) (.Values.commonAnnotations | default dict) }}
{{- if include "powermon.onOpenShift" . }}
{{- $annotations = merge $annotations (dict "openshift.io/required-scc" "privileged") }}
{{- end }}
{{- dict
  "imagePullPolicy" .Values.image.pullPolicy
  "imagePullSecrets" (include "powermon.pullSecrets" . | fromJsonArray)
  "serviceAccountName" "powermon-agent"
  "stateDirectory" $agent.stateDirectory
  "priorityClassName" ($agent.priorityClassName | default "")
  "resources" ($agent.resources | default dict)
  "labels" (merge (dict) ($agent.podLabels | default dict) (include "powermon.labels" . | fromYaml))
  "annotations" $annotations
  "logLevel" .Values.logging.level
  "logFormat" .Values.logging.format
  "podMetrics" ($agent.podMetrics | default false)
  "tenantMetrics" ((.Values.metrics).tenants | default false)
  "extraEnv" ($agent.extraEnv | default list)
  "extraVolumes" ($agent.extraVolumes | default list)
  "extraVolumeMounts" ($agent.extraVolumeMounts | default list)
  "extraContainers" ($agent.extraContainers | default list)
  | toYaml }}
{{- end }}
