{{- $names := list "powermon-agent" "powermon-operator" }}
{{- if include "powermon.meter" . }}{{ $names = append $names "powermon-meter" }}{{ end }}
{{- $pods := dict "matchExpressions" (list (dict "key" "app.kubernetes.io/name" "operator" "In" "values" $names)) }}
{{- if .Values.podMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: powermon
  namespace: {{ .Release.Namespace }}
  {{- include "powermon.metadata" (dict "root" . "labels" .Values.podMonitor.labels) | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector: {{ toJson $pods }}
  podMetricsEndpoints:
    - port: metrics
      interval: {{ .Values.podMonitor.intervalSeconds }}s
      # Keeps the tenants' namespace and pod, which Prometheus would replace with those of the scraped pod.
      honorLabels: true
      relabelings:
        - sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_name, __meta_kubernetes_pod_node_name]
          regex: powermon-agent;(.+)
          targetLabel: node
        - sourceLabels: [__meta_kubernetes_pod_label_powermon_io_monitor]
          targetLabel: monitor
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: powermon
  namespace: {{ .Release.Namespace }}
  {{- include "powermon.metadata" (dict "root" . "labels" .Values.prometheusRule.labels) | nindent 2 }}
spec:
  groups:
    {{- (.Files.Get "files/alerts.yaml" | replace "docs/overload.md" (.Values.runbookUrl | default "docs/overload.md" | quote) | fromYaml).groups | toYaml | nindent 4 }}
    {{- range $rules := list "compatibility" "kepler" "tokens" }}
    {{- if get $.Values.prometheusRule $rules }}
    {{- ($.Files.Get (printf "files/%s.yaml" $rules) | fromYaml).groups | toYaml | nindent 4 }}
    {{- end }}
    {{- end }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: powermon-dashboard
  namespace: {{ .Release.Namespace }}
  {{- include "powermon.metadata" (dict "root" . "labels" .Values.dashboard.labels) | nindent 2 }}
data:
  powermon.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: powermon
  namespace: {{ .Release.Namespace }}
  {{- include "powermon.metadata" (dict "root" .) | nindent 2 }}
spec:
  podSelector: {{ toJson $pods }}
  policyTypes: [Ingress]
  ingress:
    - from: {{ toJson .Values.networkPolicy.scrapeFrom }}
      ports:
        - port: metrics
    {{- if include "powermon.pageService" . }}
    - from: {{ toJson (.Values.networkPolicy.pageFrom | default list) }}
      ports:
        - port: page
    {{- end }}
{{- end }}
