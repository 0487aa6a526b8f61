image:
  # Where the images are, such as registry.example.com/platform. A released chart has its own registry here.
  registry: localhost
  # Empty means the chart's appVersion. A released chart then also asks for the digests that were signed, in a mirror too,
  # unless a repository below has another last name. So set a tag to run images that you built yourself.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets in the release's namespace.
  pullSecrets: []

# Added to every object, and to every pod.
commonLabels: {}
commonAnnotations: {}

logging:
  # debug, info, warn or error.
  level: info
  # text or json.
  format: text

# API writes a second from the whole product. Reports slow down to keep a large fleet within it.
writesPerSecond: 50

# The runbook that a budget's alerts and Events link to. Empty means the manual's own, as the path docs/overload.md.
runbookUrl: ""

operator:
  # A second replica stands by, and takes over when the leader ends.
  replicas: 1
  image:
    repository: powermon-operator
    # A digest beats a tag, and a tag here beats image.tag.
    tag: ""
    digest: ""
  # The limit is enough for 5,000 nodes and 150,000 pods with accounting on. For that many, request 300m and 448Mi.
  resources:
    requests: {cpu: 100m, memory: 384Mi}
    limits: {memory: 640Mi}
  podLabels: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  # Added to the operator's pod, in the pod spec's own syntax. The hooks get all but the containers.
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  extraContainers: []

agent:
  image:
    repository: powermon-agent
    tag: ""
    digest: ""
  # A PowerMonitor can override the resources and the priority class, and sets the tolerations.
  resources:
    requests: {cpu: 5m, memory: 96Mi}
    limits: {memory: 128Mi}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}
  # Adds each pod's power and energy to the agents' metrics. A PowerMonitor can override it. See docs/reference/monitoring.md.
  podMetrics: false
  # Where each node keeps its energy totals.
  stateDirectory: /var/lib/powermon
  # Added to every agent's pod, in the pod spec's own syntax. JAVA_OPTS reaches the agent's JVM.
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  extraContainers: []

# Reads BMCs by Redfish, and rack PDUs by Redfish or SNMP, as PowerMeter resources say. See docs/reference/meter.md.
meter:
  enabled: false
  # Secrets in the release's namespace, which a PowerMeter may name as its credentials.
  secrets: []
  image:
    repository: powermon-meter
    tag: ""
    digest: ""
  # The limit is enough for 5,000 BMCs. For that many, request 400m and 352Mi.
  resources:
    requests: {cpu: 50m, memory: 192Mi}
    limits: {memory: 512Mi}
  podLabels: {}
  podAnnotations: {}
  # It must run where it can reach the management network.
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  # JAVA_OPTS reaches the meter's JVM.
  extraEnv: []

# A PowerMonitor for every node that no other monitor selects.
defaultMonitor:
  enabled: true
  name: default
  # Helm, or Operator where rendered YAML is applied in the same run as the CRDs. The operator takes no spec.
  createdBy: Helm
  # Any fields of a PowerMonitor's spec. Helm manages only those set here, so kubectl may edit the rest.
  spec: {}

# Energy by namespace and workload, with reports. See docs/reference/accounting.md.
accounting:
  # Keeps the ledger in SQLite on a volume. Setting postgresql.url turns accounting on too.
  enabled: false
  volume:
    size: 10Gi
    # Empty means the cluster's default. SQLite needs a block device or a local disk, not NFS.
    storageClassName: ""
    # A claim of your own, in place of the chart's.
    existingClaim: ""
  postgresql:
    # Such as postgresql://db.example.com:5432/powermon?sslmode=require
    url: ""
    # A Secret in the release's namespace, and its keys.
    secretName: ""
    usernameKey: username
    passwordKey: password
    # A Secret with the CA of the server's certificate, and its key. With it, sslmode is verify-full.
    caSecretName: ""
    caKey: ca.crt
  # Where days and months begin, such as Europe/Berlin.
  timeZone: UTC
  # Whole months that are kept, beside the present one. 15 hold a calendar year until the end of the next March.
  retentionMonths: 15
  # A month closes this many days after its end, and its reports then never change.
  closeAfterDays: 7
  # Who pays for idle energy in reports, on the page and in annotations: apart, shared or reserved.
  # Empty means apart in reports, and shared elsewhere.
  idle: ""
  # Their energy is spread over the tenants with overhead=shared, such as [kube-system, monitoring].
  sharedNamespaces: []
  # Each of these that is set adds a column to reports. The currency is a code such as EUR.
  currency: ""
  clusterName: ""
  # The ledger takes no energy, and the agents keep theirs. For a move to another database.
  paused: false
  # Gives each finished Job its joules as an annotation. The operator may then patch every Job.
  annotateJobs: false
  # Label keys that reports can group by, from a pod's namespace or else the pod. The operator then watches namespaces.
  labels: []
  # The most values of each such key in one namespace in a month. The rest share one row.
  maxLabelValues: 1000
  # Keys of nodes' labels, such as a rack or a hardware model.
  nodeLabels: []
  # Each of these that is set adds a column to reports. It holds until a tariff begins.
  pue: null
  pricePerKwh: null
  co2GramsPerKwh: null
  # Dated values of price, pue and co2, such as
  #   price:
  #     - from: "2026-01-01"
  #       value: 0.22
  #       times: [{days: [Mon, Tue, Wed, Thu, Fri], fromHour: 8, toHour: 20, value: 0.31}]
  tariffs: {}

page:
  # The node label that the heat map groups by. Empty means a PowerBudget's perLabel, or a usual one such as rack.
  rackLabel: ""
  # The node label that names the hardware model. The Waste view compares nodes that share its value.
  modelLabel: node.kubernetes.io/instance-type
  # Offers the page and the API to callers with a Kubernetes token, as the Service powermon. See docs/reference/access.md.
  service:
    enabled: false
    type: ClusterIP
    annotations: {}
    # A Secret with tls.crt and tls.key. With it the Service has HTTPS on port 443, and without it HTTP on port 80.
    tlsSecretName: ""
  ingress:
    enabled: false
    className: ""
    annotations: {}
    host: ""
    # The Ingress's own certificate.
    tlsSecretName: ""

metrics:
  # Adds the series that name a namespace or a pod: each namespace's month, and who holds each GPU. The metrics ports ask
  # for no token, so see networkPolicy too. agent.podMetrics implies this.
  tenants: false

# These two need the Prometheus Operator's CRDs. kube-prometheus-stack takes only those that have the label
# `release: NAME`, where NAME is its own Helm release.
podMonitor:
  enabled: false
  labels: {}
  intervalSeconds: 30
prometheusRule:
  enabled: false
  labels: {}
  # Also record ipmi_dcmi_power_consumption_watts and node_rapl_package_joules_total, for existing dashboards.
  compatibility: false
  # Also record the nodes' figures under Kepler's names.
  kepler: false
  # Also record the joules for each token that vLLM generates. It needs agent.podMetrics.
  tokens: false

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

# Admits nothing to powermon's pods but scrapes from these NetworkPolicy peers.
networkPolicy:
  enabled: false
  scrapeFrom:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
  # The peers that may reach the page's Service, if that is on. Empty means all.
  pageFrom: []

uninstall:
  # The limit for the hook that removes agents and node labels. Keep it below Helm's --timeout.
  timeoutSeconds: 280
  # For a chart that is rendered and applied, and so has no hooks. True stops powermon and runs that clean-up as a Job.
  run: false
