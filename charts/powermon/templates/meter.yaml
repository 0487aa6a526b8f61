{{- if include "powermon.meter" . }}
{{- $selector := dict "app.kubernetes.io/name" "powermon-meter" }}
{{- $meter := .Values.meter }}
{{- $secretKeys := list "username" "password" "allowedNetworks" "ca.crt" "pins" "insecureSkipVerify" "legacyCiphers"
  "community" "authProtocol" "authPassword" "privProtocol" "privPassword" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: powermon-meter
  namespace: {{ .Release.Namespace }}
  {{- include "powermon.metadata" (dict "root" . "labels" $selector) | nindent 2 }}
spec:
  replicas: {{ if .Values.uninstall.run }}0{{ else }}1{{ end }}
  # The old pod closes its sessions and gives up the Lease first.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      {{- include "powermon.metadata" (dict "root" . "labels" (merge (dict) $selector ($meter.podLabels | default dict)) "annotations" $meter.podAnnotations) | nindent 6 }}
    spec:
      serviceAccountName: powermon-meter
      enableServiceLinks: false
      {{- if .Values.image.pullSecrets }}
      imagePullSecrets: {{ include "powermon.pullSecrets" . }}
      {{- end }}
      nodeSelector:
        {{- merge (dict) ($meter.nodeSelector | default dict) (dict "kubernetes.io/os" "linux") | toYaml | nindent 8 }}
      {{- with $meter.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      tolerations:
        - {key: powermon.io/budget, operator: Exists}
      {{- with $meter.tolerations }}
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with $meter.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 16Mi}
        {{- range $index, $name := $meter.secrets }}
        - name: credentials-{{ $index }}
          secret: {{ include "powermon.secretKeys" (dict "name" $name "keys" $secretKeys) }}
        {{- end }}
      containers:
        - name: meter
          image: {{ include "powermon.image" (dict "root" . "image" $meter.image) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [run, --log-level={{ .Values.logging.level }}, --log-format={{ .Values.logging.format }}]
          env:
            - name: POWERMON_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: POWERMON_POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POWERMON_WRITES_PER_SECOND
              value: {{ .Values.writesPerSecond | quote }}
            {{- with $meter.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 9748}
          startupProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            {{- toYaml $meter.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- range $index, $name := $meter.secrets }}
            - {name: credentials-{{ $index }}, mountPath: /etc/powermon/credentials/{{ $name }}, readOnly: true}
            {{- end }}
{{- end }}
