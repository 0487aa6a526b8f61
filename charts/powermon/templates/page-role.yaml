# Bind this to those who may see the page and every tenant's energy. It is all that `kubectl port-forward` needs.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: powermon-page
  namespace: {{ .Release.Namespace }}
  {{- include "powermon.metadata" (dict "root" .) | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [powermon-operator]
    verbs: [get]
