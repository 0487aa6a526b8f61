# Rendered from charts/powermon by `make generate`.
---
# Source: powermon/templates/agent-rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: powermon-agent
  namespace: powermon-system
  labels:
    app.kubernetes.io/instance: powermon
    app.kubernetes.io/part-of: powermon
---
# Source: powermon/templates/operator-rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: powermon-operator
  namespace: powermon-system
  labels:
    app.kubernetes.io/instance: powermon
    app.kubernetes.io/part-of: powermon
---
# Source: powermon/templates/agent-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: powermon-agent
  labels:
    app.kubernetes.io/instance: powermon
    app.kubernetes.io/part-of: powermon
rules:
  - apiGroups: [powermon.io]
    resources: [nodepowers]
    verbs: [list, watch]
  - apiGroups: [powermon.io]
    resources: [nodepowers/status]
    verbs: [patch]
---
# Source: powermon/templates/operator-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: powermon-operator
  labels:
    app.kubernetes.io/instance: powermon
    app.kubernetes.io/part-of: powermon
rules:
  - apiGroups: [powermon.io]
    resources: [powermonitors, powerbudgets]
    verbs: [get, list, watch]
  - apiGroups: [powermon.io]
    resources: [powermonitors]
    verbs: [create]
  - apiGroups: [powermon.io]
    resources: [nodepowers]
    verbs: [list, watch, create, update]
  - apiGroups: [powermon.io]
    resources: [powermonitors/status, nodepowers/status, powerbudgets/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - powermonitors.powermon.io
      - nodepowers.powermon.io
      - powerbudgets.powermon.io
      - energyrecords.powermon.io
      - powermonitors.kepler.system.sustainable.computing.io
    verbs: [get]
---
# Source: powermon/templates/view-role.yaml
# There is no aggregated edit role: a PowerMonitor decides where privileged pods run.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: powermon-view
  labels:
    app.kubernetes.io/instance: powermon
    app.kubernetes.io/part-of: powermon
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [powermon.io]
    resources: [powermonitors, nodepowers, powerbudgets, powermeters]
    verbs: [get, list, watch]

---
# Source: powermon/templates/agent-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: powermon-agent
  labels:
    app.kubernetes.io/instance: powermon
    app.kubernetes.io/part-of: powermon
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: powermon-agent}
subjects:
  - kind: ServiceAccount
    name: powermon-agent
    namespace: powermon-system
---
# Source: powermon/templates/operator-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: powermon-operator
  labels:
    app.kubernetes.io/instance: powermon
    app.kubernetes.io/part-of: powermon
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: powermon-operator}
subjects:
  - kind: ServiceAccount
    name: powermon-operator
    namespace: powermon-system
---
# Source: powermon/templates/operator-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: powermon-operator
  namespace: powermon-system
  labels:
    app.kubernetes.io/instance: powermon
    app.kubernetes.io/part-of: powermon
rules:
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [list, watch, create, update]
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [powermon-operator]
    verbs: [get, update, patch]

---
# Source: powermon/templates/page-role.yaml
# Bind this to those who may see the page and every tenant's energy. It is all that `kubectl port-forward` needs.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: powermon-page
  namespace: powermon-system
  labels:
    app.kubernetes.io/instance: powermon
    app.kubernetes.io/part-of: powermon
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

---
# Source: powermon/templates/operator-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: powermon-operator
  namespace: powermon-system
  labels:
    app.kubernetes.io/instance: powermon
    app.kubernetes.io/part-of: powermon
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: powermon-operator}
subjects:
  - kind: ServiceAccount
    name: powermon-operator
    namespace: powermon-system
---
# Source: powermon/templates/operator.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: powermon-operator
  namespace: powermon-system
  labels:
    app.kubernetes.io/instance: powermon
    app.kubernetes.io/name: powermon-operator
    app.kubernetes.io/part-of: powermon
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: powermon-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: powermon
        app.kubernetes.io/name: powermon-operator
        app.kubernetes.io/part-of: powermon
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector: {matchLabels: {"app.kubernetes.io/name":"powermon-operator"}}
      serviceAccountName: powermon-operator
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - {key: powermon.io/budget, operator: Exists}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 16Mi}
      containers:
        - name: operator
          image: "localhost/powermon-operator:0.2.0"
          imagePullPolicy: IfNotPresent
          env:
            - name: POWERMON_AGENT_IMAGE
              value: "localhost/powermon-agent:0.2.0"
            - name: POWERMON_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: POWERMON_POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POWERMON_WRITES_PER_SECOND
              value: "50"
            - name: POWERMON_AGENT_TEMPLATE
              value: |
                annotations: {}
                extraContainers: []
                extraEnv: []
                extraVolumeMounts: []
                extraVolumes: []
                imagePullPolicy: IfNotPresent
                imagePullSecrets: []
                labels:
                  app.kubernetes.io/instance: powermon
                  app.kubernetes.io/part-of: powermon
                logFormat: text
                logLevel: info
                podMetrics: false
                priorityClassName: ""
                resources:
                  limits:
                    memory: 128Mi
                  requests:
                    cpu: 5m
                    memory: 96Mi
                serviceAccountName: powermon-agent
                stateDirectory: /var/lib/powermon
                tenantMetrics: false
            - name: POWERMON_FIRST_MONITOR
              value: "default"
            - name: POWERMON_MODEL_LABEL
              value: "node.kubernetes.io/instance-type"
            - name: QUARKUS_LOG_LEVEL
              value: "INFO"
            - name: QUARKUS_LOG_CONSOLE_JSON_ENABLED
              value: "false"
          resources:
            limits:
              memory: 640Mi
            requests:
              cpu: 100m
              memory: 384Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
          ports:
            - {name: metrics, containerPort: 8080}
          startupProbe:
            httpGet: {path: /q/health/started, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /q/health/live, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /q/health/ready, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5

---
# Source: powermon/templates/agent-rbac.yaml
# RBAC cannot say "its own node only".
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: powermon-agent-own-node
  labels:
    app.kubernetes.io/instance: powermon
    app.kubernetes.io/part-of: powermon
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [powermon.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: [nodepowers, nodepowers/status, energyrecords]
  matchConditions:
    # In any namespace, since kustomize can move the account but not rewrite this.
    - name: is-an-agent
      expression: request.userInfo.username.matches("^system:serviceaccount:[^:]+:powermon-agent$")
  variables:
    - name: node
      expression: request.userInfo.?extra[?"authentication.kubernetes.io/node-name"][?0].orValue("")
  validations:
    - expression: variables.node != ""
      message: an agent's token must be bound to a pod or a node
      reason: Forbidden
    - expression: variables.node == "" || variables.node == request.name
      messageExpression: '"the agent of node " + variables.node + " may write only its own " + request.kind.kind'
      reason: Forbidden
---
# Source: powermon/templates/agent-rbac.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: powermon-agent-own-node
  labels:
    app.kubernetes.io/instance: powermon
    app.kubernetes.io/part-of: powermon
spec:
  policyName: powermon-agent-own-node
  validationActions: [Deny]
