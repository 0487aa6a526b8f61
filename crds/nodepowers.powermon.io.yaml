# Generated from the Java classes by `make generate`.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodepowers.powermon.io
  annotations:
    powermon.io/schema-revision: "3"
spec:
  group: powermon.io
  names:
    kind: NodePower
    categories:
    - powermon
    plural: nodepowers
    shortNames:
    - npow
    singular: nodepower
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.monitor
      name: Monitor
      type: string
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.watts
      name: Watts
      type: integer
    - jsonPath: .status.averageWatts
      name: Avg
      type: integer
    - jsonPath: .status.source
      name: Source
      type: string
    - jsonPath: .status.scope
      name: Scope
      type: string
    - jsonPath: .status.handles.device
      name: Handles
      type: integer
    - jsonPath: .status.reportTime
      name: Updated
      type: date
    - jsonPath: .status.gpuWatts
      name: GPU-Watts
      priority: 1
      type: integer
    - jsonPath: .status.gpusMeasured
      name: GPUs
      priority: 1
      type: string
    - jsonPath: .status.meter.state
      name: Meter
      priority: 1
      type: string
    - jsonPath: .status.meter.watts
      name: Meter-Watts
      priority: 1
      type: integer
    - jsonPath: .status.reason
      name: Reason
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "The power and energy of the node of the same name. The operator creates it, and the Node owns it. It carries those of the Node's labels that monitors and budgets use."
        properties:
          spec:
            description: "Written by the operator, which undoes any edit. The agent applies changes without a restart."
            properties:
              accounting:
                description: As in the PowerMonitor. Present only with accounting on.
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
              express:
                description: "The node may report a large change at once, because a PowerBudget depends on it. Only large fleets need this."
                type: boolean
              fleetIntervalSeconds:
                description: The shortest report interval that keeps the whole fleet within the write budget.
                minimum: 1
                type: integer
              inBudget:
                description: "A PowerBudget selects the node, so it reports its largest pods. With accounting it does so anyway, and this is absent."
                type: boolean
              joinTime:
                description: When the node joined that monitor.
                type: string
                format: date-time
              monitor:
                description: The monitor that the node belongs to. Absent when none selects it.
                type: string
              receipt:
                description: "What the ledger has committed, and the agent may drop from its spool."
                properties:
                  epoch:
                    description: As in the EnergyRecord.
                    type: string
                  sequence:
                    description: The last one committed.
                    type: integer
                type: object
              restarts:
                description: "Restarts for handle drift. They are recorded here, where the agent cannot write, before they happen."
                properties:
                  abandonedPodUid:
                    description: The pod that the operator has given up on. Deleting that pod lets it try again.
                    type: string
                  count:
                    description: All restarts of this node's agent.
                    type: integer
                  lastPodUid:
                    description: The pod that it evicted.
                    type: string
                  lastTime:
                    description: "When the last restart was decided, on the operator's clock."
                    type: string
                    format: date-time
                  streak:
                    description: Restarts in a row that followed each other closely. At 3 the operator gives up.
                    type: integer
                type: object
              settings:
                description: The monitor's settings.
                properties:
                  calibrationPermille:
                    description: "Scale of whole-node readings, in thousandths."
                    maximum: 2000
                    minimum: 500
                    type: integer
                    x-kubernetes-validations:
                    - rule: self >= 500 && self <= 2000
                      message: must be from 500 to 2000
                  drift:
                    description: As in the PowerMonitor.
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
                  nvmlPaused:
                    description: "The Node's labels show an upgrade of NVIDIA's driver, so the agent leaves NVML alone."
                    type: boolean
                  reportIntervalSeconds:
                    description: The monitor's floor for the time between routine reports.
                    maximum: 3600
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - rule: self >= 1 && self <= 3600
                      message: must be from 1 to 3600
                  sampleIntervalSeconds:
                    description: How often to read the hardware.
                    maximum: 60
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - rule: self >= 1 && self <= 60
                      message: must be from 1 to 60
                  sources:
                    description: As in the PowerMonitor.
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
            type: object
            x-kubernetes-map-type: atomic
          status:
            description: "The agent's latest report, and the meter's. The operator changes it only to mark it Stale, Off, Unmonitored or Pending."
            properties:
              agent:
                description: The process that sent this report.
                properties:
                  accountingProblem:
                    description: "Why energy is not reaching the ledger, or not being split among pods."
                    type: string
                  checkpointProblem:
                    description: "Why totals cannot be saved on the host, if they cannot. This status then carries them over restarts."
                    type: string
                  gpuHangSeconds:
                    description: "For how long a read of its GPUs has hung. Absent if none has, or if a restart could not end it. From 300, the operator treats it as drift."
                    minimum: 0
                    type: integer
                  podUid:
                    description: The UID of its pod.
                    type: string
                  reportIntervalSeconds:
                    description: The report interval that it is using.
                    type: integer
                  startTime:
                    description: "When the process started, on the node's clock."
                    type: string
                    format: date-time
                  version:
                    description: Its version.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              averageWatts:
                description: "The average over the last 5 minutes, or since the source changed."
                type: integer
              energy:
                description: The separate totals behind energyJoules.
                properties:
                  cpuAndMemoryGapSeconds:
                    description: Time without a trustworthy reading of CPU and memory.
                    minimum: 0
                    type: integer
                  cpuAndMemoryJoules:
                    description: "Energy of CPU and memory. It overlaps nodeJoules, so do not add the two."
                    minimum: 0
                    type: integer
                  gapSeconds:
                    description: "Time without any trustworthy reading, for which energyJoules holds nothing."
                    minimum: 0
                    type: integer
                  joinJoules:
                    description: energyJoules when the node joined its monitor.
                    minimum: 0
                    type: integer
                  joinTime:
                    description: The spec.joinTime that joinJoules belongs to.
                    type: string
                    format: date-time
                  measuredJoules:
                    description: The whole-node energy that this agent process has measured. Budgets take their means from it.
                    minimum: 0
                    type: integer
                  measuredMillis:
                    description: The time that measuredJoules covers.
                    minimum: 0
                    type: integer
                  nodeGapSeconds:
                    description: Time without a trustworthy whole-node reading.
                    minimum: 0
                    type: integer
                  nodeJoules:
                    description: Energy from whole-node sources.
                    minimum: 0
                    type: integer
                type: object
                x-kubernetes-map-type: atomic
              energyJoules:
                description: "The integral of watts: whole-node energy, plus CPU and memory energy for the time when only that was known. It never falls."
                minimum: 0
                type: integer
              gpuWatts:
                description: "The sum over the GPUs that have a reading. It is part of watts if scope is Node, and comes on top of it otherwise."
                minimum: 0
                type: integer
              gpus:
                description: "Each GPU, with its state."
                items:
                  properties:
                    energyJoules:
                      description: "Its measured energy, kept over restarts."
                      minimum: 0
                      type: integer
                    holder:
                      description: "The one that holds most of it, as NAMESPACE/NAME."
                      maxLength: 317
                      type: string
                    holders:
                      description: "How many pods hold it. Absent if that is not known, or the node reports no topPods."
                      minimum: 0
                      type: integer
                    id:
                      description: "NVIDIA's UUID, or else the PCI address."
                      type: string
                    limitWatts:
                      description: The power limit that it enforces now. Absent when unknown.
                      minimum: 1
                      type: integer
                    reason:
                      description: "Why, and the remedy. Absent if it works and there is nothing to say."
                      type: string
                    state:
                      description: "Standby means that its power is part of another reading. A sleeping GPU is Working, at 0 W."
                      enum:
                      - Absent
                      - Busy
                      - Denied
                      - Disabled
                      - Failing
                      - Standby
                      - Starting
                      - Unsupported
                      - Working
                      type: string
                    throttledSeconds:
                      description: "For how long its power limit has held its clocks down. This is the driver's count, and restarts with it. Absent when unknown."
                      minimum: 0
                      type: integer
                    watts:
                      description: Its latest power. Absent when unknown.
                      minimum: 0
                      type: integer
                  type: object
                maxItems: 32
                type: array
              gpusMeasured:
                description: "The GPUs in gpuWatts over all GPUs, such as 7/8. With any missing, gpuWatts is a lower bound."
                type: string
              handles:
                description: "Open handles, counted by the kernel."
                properties:
                  baseline:
                    description: total after warm-up. Absent until then.
                    type: integer
                  device:
                    description: "The agent's handles on IPMI, MSR and NVIDIA devices between reads: the minimum over the last 15 seconds. Normally 0."
                    type: integer
                  ipmiLimit:
                    description: How many the IPMI driver admits.
                    type: integer
                  ipmiPressure:
                    description: Who holds them. Present only when two thirds are taken.
                    type: string
                  ipmiUsers:
                    description: "Handles on the IPMI interface, of all programs. Needs Linux 5.19."
                    type: integer
                  total:
                    description: "All of the agent's handles: the minimum over the same window."
                    type: integer
                type: object
                x-kubernetes-map-type: atomic
              idleBaseline:
                description: "What accounting takes for idle, in this scope. Absent while all energy counts as active, or accounting is off."
                properties:
                  busyPercent:
                    description: "How busy the CPUs were when it was learned. Absent if it is configured, or is from agent 0.1.0."
                    minimum: 0
                    type: integer
                  watts:
                    description: "The power at rest, without measured GPUs."
                    minimum: 0
                    type: integer
                type: object
              meter:
                description: "The reading of the node's BMC, if a PowerMeter selects it. powermon-meter writes it, and no agent can."
                properties:
                  cause:
                    description: "What is wrong, as one CamelCase word."
                    type: string
                  epoch:
                    description: "Changes after a gap in the polls, when joules and measuredMillis start again from 0."
                    type: string
                  intervalSeconds:
                    description: The longest time until the next write.
                    type: integer
                  joules:
                    description: The energy that the meter has measured in this epoch.
                    minimum: 0
                    type: integer
                  measuredMillis:
                    description: The time that joules covers.
                    minimum: 0
                    type: integer
                  name:
                    description: The PowerMeter.
                    type: string
                  reason:
                    description: "Where the number comes from, or why there is none."
                    type: string
                  retryTime:
                    description: "After a refused password, when the meter will try again."
                    type: string
                    format: date-time
                  sequence:
                    description: Rises with each write. Agent and operator judge freshness by this.
                    type: integer
                    x-kubernetes-validations:
                    - message: a later write has arrived already
                      rule: self >= oldSelf
                  session:
                    description: "The path of the open Redfish session, for the next meter to close."
                    type: string
                  state:
                    description: "Only Working and Off are used. Standby and Disputed are second opinions on the agent's reading. Stale: the meter has stopped writing."
                    enum:
                    - Disputed
                    - Failing
                    - "Off"
                    - Stale
                    - Standby
                    - Working
                    type: string
                  time:
                    description: "When the BMC was read, on the meter's clock."
                    type: string
                    format: date-time
                  watts:
                    description: "The latest power, before calibration. Absent when unknown, never 0."
                    minimum: 1
                    type: integer
                type: object
              rawWatts:
                description: "watts before calibration, and before any GPUs are added. Present only when it differs."
                type: integer
              reason:
                default: no agent has reported yet; the monitor's AgentsRunning condition says why
                description: "Where the number comes from, or why there is none."
                type: string
              reportTime:
                description: "When the report was sent, on the node's clock."
                type: string
                format: date-time
              scope:
                description: What watts covers.
                enum:
                - CpuAndMemory
                - Mixed
                - Node
                type: string
              sequence:
                description: "Rises with each report. The operator judges freshness by this, not by node clocks."
                type: integer
                x-kubernetes-validations:
                - message: a later write has arrived already
                  rule: self >= oldSelf
              source:
                description: The name of the source behind watts.
                type: string
              sources:
                description: "Every source, best first, with its state."
                items:
                  properties:
                    flags:
                      description: "Doubts about a reading that was accepted: NotMeasuring, BelowRapl, BelowGpus, MissingGpus, Frozen or Disputed."
                      items:
                        type: string
                      type: array
                    name:
                      description: "dcmi, dcmi-enhanced, xcc, sensors, cray, acpi, redfish, rapl, msr, amd-energy or grace."
                      type: string
                    reason:
                      description: "Why, and the remedy."
                      type: string
                    rejected:
                      description: Readings rejected as implausible since the agent started.
                      type: integer
                    state:
                      description: Standby means that a better source works.
                      enum:
                      - Absent
                      - Busy
                      - Denied
                      - Disabled
                      - Failing
                      - Standby
                      - Starting
                      - Unsupported
                      - Working
                      type: string
                    watts:
                      description: "Its latest reading, before calibration."
                      type: integer
                  type: object
                maxItems: 16
                type: array
              state:
                default: Pending
                description: "Only Measuring comes with watts. Unmeasured: the agent has no reading. Stale: it has stopped reporting. Off: its BMC says that the node is powered off. Pending: it has yet to report. Unmonitored: no monitor selects the node, or another node measures its host."
                enum:
                - Measuring
                - "Off"
                - Pending
                - Stale
                - Unmeasured
                - Unmonitored
                type: string
              topPods:
                description: "The pods that draw most, largest first. A pod that is not listed draws less than the last that is. Absent unless the node is in a budget, or has accounting or pod metrics on."
                items:
                  properties:
                    name:
                      description: Its name.
                      maxLength: 253
                      type: string
                    namespace:
                      description: Its namespace.
                      maxLength: 63
                      type: string
                    watts:
                      description: "Its part of the node's watts by CPU time, idle power included, plus what its GPUs draw."
                      minimum: 1
                      type: integer
                  required:
                  - name
                  - namespace
                  type: object
                maxItems: 8
                type: array
              topPodsProblem:
                description: "Why topPods may lack a pod, or some of a pod's watts."
                type: string
              watts:
                description: "The latest power. Absent when unknown, never 0."
                minimum: 1
                type: integer
            type: object
            default: {}
        type: object
    selectableFields:
    - jsonPath: .spec.monitor
    - jsonPath: .status.scope
    - jsonPath: .status.state
    served: true
    storage: true
    subresources:
      status: {}
