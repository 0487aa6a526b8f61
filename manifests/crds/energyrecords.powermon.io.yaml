# Generated from the Java classes by `make generate`.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: energyrecords.powermon.io
  annotations:
    powermon.io/schema-revision: "3"
spec:
  group: powermon.io
  names:
    kind: EnergyRecord
    categories:
    - powermon
    plural: energyrecords
    shortNames:
    - erec
    singular: energyrecord
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.epoch
      name: Epoch
      type: string
    - jsonPath: ".spec.periods[0].startTime"
      name: From
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "Accounted energy on its way from the node of the same name to the ledger. The agent writes it, and only with accounting on."
        properties:
          spec:
            description: The oldest periods in the agent's spool. The next follow when the NodePower's spec acknowledges these.
            properties:
              detailedPeriods:
                description: "The periods in format 2 or 3, which a node sends if it measures GPUs or has no idle baseline."
                items:
                  properties:
                    gpu:
                      description: The GPUs' part of each share. Absent if no GPU is read.
                      properties:
                        partial:
                          description: "Some GPU had no reading, or no known holder, for some of the time, so these figures are lower bounds."
                          type: boolean
                        pods:
                          description: The pods that held GPUs.
                          items:
                            properties:
                              estimated:
                                description: "It shared a GPU, whose energy was divided by size or by shares held."
                                type: boolean
                              joules:
                                description: The part of its active energy that its GPUs used.
                                minimum: 0
                                type: integer
                              uid:
                                description: One of the period's pods.
                                maxLength: 64
                                type: string
                              unusedJoules:
                                description: The part of joules that the GPUs drew while their utilisation was 0.
                                minimum: 0
                                type: integer
                            required:
                            - uid
                            type: object
                          maxItems: 300
                          type: array
                        unassigned:
                          description: "Idle for GPUs that nobody held, and active for those whose holders were not known."
                          properties:
                            activeJoules:
                              description: Its part of the energy above the idle baseline.
                              minimum: 0
                              type: integer
                            idleJoules:
                              description: "Its part of the idle baseline, for reports that share that out."
                              minimum: 0
                              type: integer
                          type: object
                      type: object
                    noBaseline:
                      description: "The node had no idle baseline, so its idle energy is in the active shares. Needs format 3."
                      type: boolean
                    period:
                      description: "All of the metered energy. Unless its scope is Node, that is the scope's energy plus the GPUs'."
                      properties:
                        endTime:
                          description: "Its end, in the same quarter hour."
                          type: string
                          format: date-time
                        gpus:
                          description: The node has a GPU or another accelerator.
                          type: boolean
                        measuredMillis:
                          description: How much of it had a trustworthy reading.
                          minimum: 0
                          type: integer
                        monitor:
                          description: The node's monitor at the time.
                          maxLength: 253
                          type: string
                        pods:
                          description: "With the two above, these add up to the node's energy exactly."
                          items:
                            properties:
                              ended:
                                description: This is the pod's last period.
                                type: boolean
                              name:
                                description: Absent if the pod had no log folder.
                                maxLength: 253
                                type: string
                              namespace:
                                description: Absent if the pod had no log folder.
                                maxLength: 63
                                type: string
                              partial:
                                description: The pod also ran while nothing was measured.
                                type: boolean
                              share:
                                description: Its energy.
                                properties:
                                  activeJoules:
                                    description: Its part of the energy above the idle baseline.
                                    minimum: 0
                                    type: integer
                                  idleJoules:
                                    description: "Its part of the idle baseline, for reports that share that out."
                                    minimum: 0
                                    type: integer
                                type: object
                              uid:
                                description: "The pod's UID, or a static pod's hash."
                                maxLength: 64
                                type: string
                            required:
                            - uid
                            type: object
                          maxItems: 300
                          type: array
                        scope:
                          description: What the energy covers. Absent if nothing was measured.
                          enum:
                          - CpuAndMemory
                          - Mixed
                          - Node
                          type: string
                        sequence:
                          description: The ledger takes each number of an epoch once.
                          minimum: 1
                          type: integer
                        startTime:
                          description: "Its start, on the node's clock."
                          type: string
                          format: date-time
                        system:
                          description: The share of processes outside pods.
                          properties:
                            activeJoules:
                              description: Its part of the energy above the idle baseline.
                              minimum: 0
                              type: integer
                            idleJoules:
                              description: "Its part of the idle baseline, for reports that share that out."
                              minimum: 0
                              type: integer
                          type: object
                        unassigned:
                          description: "The share that belongs to no known pod, nor to the system."
                          properties:
                            activeJoules:
                              description: Its part of the energy above the idle baseline.
                              minimum: 0
                              type: integer
                            idleJoules:
                              description: "Its part of the idle baseline, for reports that share that out."
                              minimum: 0
                              type: integer
                          type: object
                      required:
                      - endTime
                      - monitor
                      - sequence
                      - startTime
                      type: object
                  required:
                  - period
                  type: object
                maxItems: 300
                type: array
              epoch:
                description: Names one run of sequence numbers. A node that loses its disk begins another.
                maxLength: 64
                type: string
              formatVersion:
                description: "Absent means 1. Later formats leave periods empty, and have detailedPeriods. A record waits for an operator that knows its format."
                minimum: 1
                type: integer
              periods:
                description: In the order of their sequence numbers.
                items:
                  properties:
                    endTime:
                      description: "Its end, in the same quarter hour."
                      type: string
                      format: date-time
                    gpus:
                      description: The node has a GPU or another accelerator.
                      type: boolean
                    measuredMillis:
                      description: How much of it had a trustworthy reading.
                      minimum: 0
                      type: integer
                    monitor:
                      description: The node's monitor at the time.
                      maxLength: 253
                      type: string
                    pods:
                      description: "With the two above, these add up to the node's energy exactly."
                      items:
                        properties:
                          ended:
                            description: This is the pod's last period.
                            type: boolean
                          name:
                            description: Absent if the pod had no log folder.
                            maxLength: 253
                            type: string
                          namespace:
                            description: Absent if the pod had no log folder.
                            maxLength: 63
                            type: string
                          partial:
                            description: The pod also ran while nothing was measured.
                            type: boolean
                          share:
                            description: Its energy.
                            properties:
                              activeJoules:
                                description: Its part of the energy above the idle baseline.
                                minimum: 0
                                type: integer
                              idleJoules:
                                description: "Its part of the idle baseline, for reports that share that out."
                                minimum: 0
                                type: integer
                            type: object
                          uid:
                            description: "The pod's UID, or a static pod's hash."
                            maxLength: 64
                            type: string
                        required:
                        - uid
                        type: object
                      maxItems: 300
                      type: array
                    scope:
                      description: What the energy covers. Absent if nothing was measured.
                      enum:
                      - CpuAndMemory
                      - Mixed
                      - Node
                      type: string
                    sequence:
                      description: The ledger takes each number of an epoch once.
                      minimum: 1
                      type: integer
                    startTime:
                      description: "Its start, on the node's clock."
                      type: string
                      format: date-time
                    system:
                      description: The share of processes outside pods.
                      properties:
                        activeJoules:
                          description: Its part of the energy above the idle baseline.
                          minimum: 0
                          type: integer
                        idleJoules:
                          description: "Its part of the idle baseline, for reports that share that out."
                          minimum: 0
                          type: integer
                      type: object
                    unassigned:
                      description: "The share that belongs to no known pod, nor to the system."
                      properties:
                        activeJoules:
                          description: Its part of the energy above the idle baseline.
                          minimum: 0
                          type: integer
                        idleJoules:
                          description: "Its part of the idle baseline, for reports that share that out."
                          minimum: 0
                          type: integer
                      type: object
                  required:
                  - endTime
                  - monitor
                  - sequence
                  - startTime
                  type: object
                maxItems: 300
                type: array
            required:
            - epoch
            type: object
            x-kubernetes-validations:
            - message: "periods is for formatVersion 1 only, because an older operator would acknowledge it and skip the rest"
              rule: '!has(self.formatVersion) || self.formatVersion == 1 || !has(self.periods) || size(self.periods) == 0'
        type: object
        required:
        - spec
    served: true
    storage: true
