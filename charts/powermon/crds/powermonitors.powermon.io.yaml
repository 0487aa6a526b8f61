# Generated from the Java classes by `make generate`.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: powermonitors.powermon.io
  annotations:
    powermon.io/schema-revision: "3"
spec:
  group: powermon.io
  names:
    kind: PowerMonitor
    categories:
    - powermon
    plural: powermonitors
    shortNames:
    - pmon
    singular: powermonitor
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: Ready
      type: string
    - jsonPath: .status.nodes.summary
      name: Nodes
      type: string
    - jsonPath: .status.watts
      name: Watts
      type: integer
    - jsonPath: .status.scope
      name: Scope
      type: string
    - jsonPath: .status.energyKilowattHours
      name: Energy-kWh
      type: string
    - jsonPath: .status.restarts
      name: Restarts
      type: integer
    - jsonPath: .status.updateTime
      name: Updated
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.gpuWatts
      name: GPU-Watts
      priority: 1
      type: integer
    - jsonPath: .status.gpusMeasured
      name: GPUs
      priority: 1
      type: string
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "Measures the power of a pool of nodes, with one agent on each."
        properties:
          spec:
            description: "Which nodes to measure, and how. Every field is optional."
            properties:
              accounting:
                default:
                  spoolMebibytes: 32
                description: How energy is split among pods. It has no effect unless the chart turns accounting on.
                properties:
                  idleCpuAndMemoryWatts:
                    description: The same for nodes whose scope is CpuAndMemory.
                    maximum: 20000
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - rule: self >= 0 && self <= 20000
                      message: must be from 0 to 20000
                  idleWatts:
                    description: "What a whole node draws when it runs nothing. If absent, each agent learns it."
                    maximum: 20000
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - rule: self >= 0 && self <= 20000
                      message: must be from 0 to 20000
                  spoolMebibytes:
                    default: 32
                    description: The most disk space for periods that the ledger has yet to take.
                    maximum: 128
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - rule: self >= 1 && self <= 128
                      message: must be from 1 to 128
                type: object
              agent:
                default: {}
                description: "Scheduling, resources and metrics of the agent pods. A change replaces the pods."
                properties:
                  podMetrics:
                    description: "Whether the agents' metrics give each pod's power and energy. If absent, the chart's agent.podMetrics decides."
                    enum:
                    - Disabled
                    - Enabled
                    type: string
                  priorityClassName:
                    description: Overrides the operator's default priority class.
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                    type: string
                  resources:
                    description: "Overrides the operator's default requests and limits, value by value."
                    properties:
                      limits:
                        description: What the agent may use at most.
                        properties:
                          cpu:
                            anyOf:
                            - type: integer
                            - type: string
                            description: "A quantity of CPU, such as 50m."
                            x-kubernetes-int-or-string: true
                            pattern: "^[0-9]+(\\.[0-9]+)?(m|k|M|G|T|Ki|Mi|Gi|Ti)?$"
                          memory:
                            anyOf:
                            - type: integer
                            - type: string
                            description: "A quantity of memory, such as 128Mi."
                            x-kubernetes-int-or-string: true
                            pattern: "^[0-9]+(\\.[0-9]+)?(m|k|M|G|T|Ki|Mi|Gi|Ti)?$"
                        type: object
                      requests:
                        description: What the scheduler reserves.
                        properties:
                          cpu:
                            anyOf:
                            - type: integer
                            - type: string
                            description: "A quantity of CPU, such as 50m."
                            x-kubernetes-int-or-string: true
                            pattern: "^[0-9]+(\\.[0-9]+)?(m|k|M|G|T|Ki|Mi|Gi|Ti)?$"
                          memory:
                            anyOf:
                            - type: integer
                            - type: string
                            description: "A quantity of memory, such as 128Mi."
                            x-kubernetes-int-or-string: true
                            pattern: "^[0-9]+(\\.[0-9]+)?(m|k|M|G|T|Ki|Mi|Gi|Ti)?$"
                        type: object
                    type: object
                  tolerations:
                    description: "Taints that the agent tolerates. When absent it tolerates all, since every node draws power."
                    items:
                      properties:
                        effect:
                          description: "NoSchedule, PreferNoSchedule or NoExecute. Empty matches every effect."
                          pattern: ^(NoSchedule|PreferNoSchedule|NoExecute)?$
                          type: string
                        key:
                          description: The taint's key. Empty matches every key.
                          maxLength: 317
                          type: string
                        operator:
                          description: "Equal, the default, or Exists."
                          pattern: ^(Equal|Exists)$
                          type: string
                        tolerationSeconds:
                          description: How long a NoExecute taint is tolerated.
                          type: integer
                        value:
                          description: "The taint's value, for Equal."
                          maxLength: 63
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: operator must be Exists when key is empty
                        rule: (has(self.key) && self.key != '') || (has(self.operator) && self.operator == 'Exists')
                      - message: value must be empty when operator is Exists
                        rule: '!has(self.value) || self.value == '''' || !has(self.operator) || self.operator == ''Equal'''
                      - message: effect must be NoExecute when tolerationSeconds is set
                        rule: '!has(self.tolerationSeconds) || (has(self.effect) && self.effect == ''NoExecute'')'
                    maxItems: 64
                    type: array
                type: object
              calibrationPermille:
                default: 1000
                description: "Scales whole-node readings to match a PDU: 1040 adds 4%. The reading before scaling stays visible as rawWatts."
                maximum: 2000
                minimum: 500
                type: integer
                x-kubernetes-validations:
                - rule: self >= 500 && self <= 2000
                  message: must be from 500 to 2000
              drift:
                default:
                  action: Restart
                  maxDeviceHandles: 3
                  maxHandleGrowth: 64
                  coolDownSeconds: 600
                description: "What counts as a handle leak in an agent, and what to do about it."
                properties:
                  action:
                    default: Restart
                    description: "Restart evicts an agent that leaks handles, or whose read of its GPUs has hung for 5 minutes. Warn is a dry run: the same condition and Event, and no restart."
                    enum:
                    - Restart
                    - Warn
                    type: string
                  coolDownSeconds:
                    default: 600
                    description: The shortest time between two restarts of one node's agent.
                    maximum: 3600
                    minimum: 10
                    type: integer
                    x-kubernetes-validations:
                    - rule: self >= 10 && self <= 3600
                      message: must be from 10 to 3600
                  maxDeviceHandles:
                    default: 3
                    description: "An agent that holds this many device handles between reads is leaking, and stops opening devices. The IPMI driver admits 30 for the whole node."
                    maximum: 16
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - rule: self >= 1 && self <= 16
                      message: must be from 1 to 16
                  maxHandleGrowth:
                    default: 64
                    description: An agent that holds this many more handles of any kind than after warm-up is leaking.
                    maximum: 65536
                    minimum: 32
                    type: integer
                    x-kubernetes-validations:
                    - rule: self >= 32 && self <= 65536
                      message: must be from 32 to 65536
                type: object
              nodeSelector:
                additionalProperties:
                  type: string
                description: "Labels that a node must have. Empty selects every node. A node that several monitors select goes to the one that names values for the most labels, here and in selector, then to the one with the most Exists, then the most exclusions, then to the oldest, then to the first by name."
                maxProperties: 32
                type: object
                x-kubernetes-validations:
                - message: "must not use powermon.io/monitor, which the operator sets"
                  rule: '!(''powermon.io/monitor'' in self)'
              reportIntervalSeconds:
                default: 10
                description: The shortest time between a node's routine reports. The operator lengthens it on large fleets.
                maximum: 3600
                minimum: 1
                type: integer
                x-kubernetes-validations:
                - rule: self >= 1 && self <= 3600
                  message: must be from 1 to 3600
              sampleIntervalSeconds:
                default: 5
                description: "How often the agent reads the hardware. At most 60, because an AMD RAPL counter can wrap in under 3 minutes."
                maximum: 60
                minimum: 1
                type: integer
                x-kubernetes-validations:
                - rule: self >= 1 && self <= 60
                  message: must be from 1 to 60
              selector:
                description: A standard label selector. A node must match both this and nodeSelector.
                properties:
                  matchExpressions:
                    description: Requirements that a node must all meet.
                    items:
                      properties:
                        key:
                          description: The label's name.
                          maxLength: 317
                          type: string
                          x-kubernetes-validations:
                          - message: "must be a label's name, such as rack or example.com/rack"
                            rule: "self.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')"
                        operator:
                          description: NotIn also matches a node that lacks the label.
                          enum:
                          - DoesNotExist
                          - Exists
                          - In
                          - NotIn
                          type: string
                        values:
                          description: For In and NotIn.
                          items:
                            type: string
                            maxLength: 63
                          maxItems: 256
                          type: array
                          x-kubernetes-validations:
                          - message: "each value must be empty, or at most 63 letters, digits, '-', '_' and '.' with a letter or digit at each end"
                            rule: "self.all(value, value.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'))"
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: values must not be empty when operator is In or NotIn
                        rule: "!(self.operator in ['In', 'NotIn']) || (has(self.values) && size(self.values) > 0)"
                      - message: values must be empty when operator is Exists or DoesNotExist
                        rule: "self.operator in ['In', 'NotIn'] || !has(self.values) || size(self.values) == 0"
                    maxItems: 32
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                      maxLength: 63
                    description: Labels that a node must have.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: "each key must be a label's name, such as rack or example.com/rack"
                      rule: "self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))"
                    - message: "each value must be empty, or at most 63 letters, digits, '-', '_' and '.' with a letter or digit at each end"
                      rule: "self.all(key, self[key].matches('^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'))"
                type: object
                x-kubernetes-validations:
                - message: "must not use powermon.io/monitor, which the operator sets"
                  rule: '!has(self.matchLabels) || !(''powermon.io/monitor'' in self.matchLabels)'
                - message: "must not use powermon.io/monitor, which the operator sets"
                  rule: "!has(self.matchExpressions) || self.matchExpressions.all(e, e.key != 'powermon.io/monitor')"
              sources:
                default:
                  ipmi:
                    mode: Auto
                  rapl:
                    mode: Auto
                  hwmon:
                    mode: Auto
                description: Which hardware interfaces to read.
                properties:
                  gpu:
                    default:
                      mode: Auto
                      nodeReading: IncludesGpus
                    description: "NVIDIA's GPUs through NVML, and AMD's and Intel's through hwmon."
                    properties:
                      mode:
                        default: Auto
                        description: Auto reads every GPU that it finds. Disabled never touches one.
                        enum:
                        - Auto
                        - Disabled
                        type: string
                      nodeReading:
                        default: IncludesGpus
                        description: ExcludesGpus is for servers whose BMC leaves the GPUs out. Their power is then added to the whole-node reading.
                        enum:
                        - ExcludesGpus
                        - IncludesGpus
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: "nodeReading ExcludesGpus needs the GPUs to be read, so mode cannot be Disabled"
                      rule: self.mode != 'Disabled' || self.nodeReading != 'ExcludesGpus'
                  hwmon:
                    default:
                      mode: Auto
                    description: "The kernel's hardware monitors: HPE Cray's pm_counters, the ACPI power meter, amd_energy and Grace's meters."
                    properties:
                      mode:
                        default: Auto
                        description: "Auto uses these where nothing better works, and the ACPI meter only on nodes with no IPMI device. Acpi lifts that limit."
                        enum:
                        - Acpi
                        - Auto
                        - Disabled
                        type: string
                    type: object
                  ipmi:
                    default:
                      mode: Auto
                    description: "The BMC, through the OpenIPMI device. Covers the whole node."
                    properties:
                      mode:
                        default: Auto
                        description: "Auto takes the first of DCMI, Lenovo XCC, sensors and enhanced DCMI that works. Any other mode uses that source alone."
                        enum:
                        - Auto
                        - Dcmi
                        - DcmiEnhanced
                        - Disabled
                        - Sensors
                        - Xcc
                        type: string
                      sensors:
                        description: "Sensors to add up, each by name or by number (\"118\" or \"0x76\"). When set, Auto uses these and nothing else. Empty lets the agent choose."
                        items:
                          maxLength: 32
                          minLength: 1
                          type: string
                        maxItems: 16
                        type: array
                    type: object
                    x-kubernetes-validations:
                    - message: sensors can be named only when mode is Auto or Sensors
                      rule: "!has(self.sensors) || size(self.sensors) == 0 || self.mode in ['Auto', 'Sensors']"
                  rapl:
                    default:
                      mode: Auto
                    description: The processors' energy counters. Covers CPU and memory only.
                    properties:
                      mode:
                        default: Auto
                        description: "Auto uses powercap, or the MSRs where powercap is missing."
                        enum:
                        - Auto
                        - Disabled
                        - Msr
                        - Powercap
                        type: string
                    type: object
                type: object
            type: object
            default: {}
          status:
            description: Totals over the monitor's nodes. Its size does not grow with the fleet.
            properties:
              conditions:
                description: "Ready, AgentsRunning, AllNodesMeasured, HandleDrift and IpmiHandlePressure. Accounting is there with accounting on, LedgerComplete while the ledger has lost something, MonthsClosed while a month waits or was reopened, and CrdsInstalled while a CRD is missing."
                items:
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      type: string
                      format: date-time
                    message:
                      description: "The cause and its remedy, for people."
                      type: string
                    observedGeneration:
                      description: The generation of the spec that this was judged against.
                      type: integer
                    reason:
                      description: "The cause, as one CamelCase word."
                      type: string
                    status:
                      description: "True, False or Unknown."
                      type: string
                    type:
                      description: What the condition is about.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              energyJoules:
                description: The energy of the current nodes since each joined. It falls when a node leaves.
                type: integer
              energyKilowattHours:
                description: "energyJoules in kWh with one decimal, for display."
                type: string
              gpuWatts:
                description: The sum over the GPUs with a fresh reading. Those of nodes with scope Node are part of watts.
                type: integer
              gpusMeasured:
                description: "The GPUs in gpuWatts over all on the nodes that are reporting, such as 63/64. With any missing, gpuWatts is a lower bound."
                type: string
              nodes:
                description: "The nodes, counted by what is known of each."
                properties:
                  cpuAndMemory:
                    description: Nodes with a fresh reading of CPU and memory only.
                    type: integer
                  "off":
                    description: Nodes whose BMC says that they are powered off.
                    type: integer
                  pending:
                    description: Nodes that the operator has yet to hear from.
                    type: integer
                  stale:
                    description: Nodes whose agent has stopped reporting.
                    type: integer
                  summary:
                    description: "Measured nodes over all of them, such as 54/56."
                    type: string
                  total:
                    description: All nodes.
                    type: integer
                  unmeasured:
                    description: "Nodes whose agent reports no usable reading, or whose host is counted under another node."
                    type: integer
                  wholeNode:
                    description: Nodes with a fresh whole-node reading.
                    type: integer
                type: object
              observedGeneration:
                description: The generation of the spec that the operator last saw.
                type: integer
              problems:
                description: "The first nodes, by name, that have a problem."
                items:
                  properties:
                    message:
                      description: The cause and its remedy.
                      type: string
                    node:
                      description: The node's name.
                      type: string
                    reason:
                      description: "The kind of problem, as one CamelCase word."
                      type: string
                  type: object
                maxItems: 10
                type: array
              reportIntervalSeconds:
                description: "The time between a node's routine reports, after the fleet's size is allowed for."
                type: integer
              restarts:
                description: Restarts of the current nodes' agents for handle drift.
                type: integer
              scope:
                description: "What watts covers: whole nodes, CPU and memory only, or some of each."
                enum:
                - CpuAndMemory
                - Mixed
                - Node
                type: string
              topNodes:
                description: The nodes that draw the most.
                items:
                  properties:
                    node:
                      description: The node's name.
                      type: string
                    scope:
                      description: What the reading covers.
                      enum:
                      - CpuAndMemory
                      - Mixed
                      - Node
                      type: string
                    watts:
                      description: Its latest reading.
                      type: integer
                  type: object
                maxItems: 10
                type: array
              updateTime:
                description: "When the operator last confirmed these figures. It does so at least each minute, so older ones may be wrong."
                type: string
                format: date-time
              watts:
                description: The sum over nodes with a fresh reading. Absent if there is none.
                type: integer
            type: object
        type: object
        x-kubernetes-validations:
        - message: "metadata.name must be at most 63 characters, because it becomes the value of a node label"
          rule: self.metadata.name.size() <= 63
    served: true
    storage: true
    subresources:
      status: {}
