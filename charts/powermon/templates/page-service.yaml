{{- $scheme := include "powermon.pageService" . }}
{{- $ingress := .Values.page.ingress | default dict }}
{{- if and $ingress.enabled (not (and $scheme $ingress.host)) }}
{{- fail "page.ingress.enabled needs page.service.enabled and page.ingress.host" }}
{{- end }}
{{- if $scheme }}
apiVersion: v1
kind: Service
metadata:
  name: powermon
  namespace: {{ .Release.Namespace }}
  {{- include "powermon.metadata" (dict "root" . "annotations" .Values.page.service.annotations) | nindent 2 }}
spec:
  type: {{ .Values.page.service.type | default "ClusterIP" }}
  selector: {app.kubernetes.io/name: powermon-operator}
  ports:
    - {name: {{ $scheme }}, appProtocol: {{ $scheme }}, port: {{ eq $scheme "https" | ternary 443 80 }}, targetPort: page}
---
# Bind this with a ClusterRoleBinding. It grants every view, and every tenant's energy.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: powermon-cluster-reports
  {{- include "powermon.metadata" (dict "root" .) | nindent 2 }}
rules:
  - apiGroups: [powermon.io]
    resources: [clusterreports]
    verbs: [get]
---
# Bind this with a RoleBinding. It grants that namespace's workloads and reports.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: powermon-namespace-reports
  {{- include "powermon.metadata" (dict "root" .) | nindent 2 }}
rules:
  - apiGroups: [powermon.io]
    resources: [reports]
    verbs: [get]
---
# Bind this with a ClusterRoleBinding. It grants loading tariffs, and no figure of anyone.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: powermon-tariffs
  {{- include "powermon.metadata" (dict "root" .) | nindent 2 }}
rules:
  - apiGroups: [powermon.io]
    resources: [tariffs]
    verbs: [update]
---
# Bind this with a ClusterRoleBinding. It grants a copy of the whole ledger.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: powermon-backups
  {{- include "powermon.metadata" (dict "root" .) | nindent 2 }}
rules:
  - apiGroups: [powermon.io]
    resources: [backups]
    verbs: [get]
{{- end }}
{{- if $ingress.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: powermon
  namespace: {{ .Release.Namespace }}
  {{- include "powermon.metadata" (dict "root" . "annotations" $ingress.annotations) | nindent 2 }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $ingress.tlsSecretName }}
  tls:
    - {secretName: {{ quote . }}, hosts: [{{ quote $ingress.host }}]}
  {{- end }}
  rules:
    - host: {{ quote $ingress.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: powermon, port: {name: {{ $scheme }}}}
{{- end }}
