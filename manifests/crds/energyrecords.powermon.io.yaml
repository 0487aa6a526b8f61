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
              epoch:
                description: Names one run of sequence numbers. A node that loses its disk begins another.
                maxLength: 64
                type: string
              formatVersion:
                description: Now 3. Absent means 1. A record waits for an operator that knows its format.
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
                    gpuCoverage:
                      description: "Absent if no GPU is read. Partial if some GPU had no reading, or no known holder, for some of the time, so that the GPUs' figures are lower bounds."
                      enum:
                      - Complete
                      - Partial
                      type: string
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
                    noBaseline:
                      description: "The node had no idle baseline, so its idle energy is in the active shares."
                      type: boolean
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
                              gpu:
                                description: The part of those two that GPUs used. Absent if there is none.
                                properties:
                                  activeJoules:
                                    description: Of GPUs that were held. It is unassigned if their holders were not known.
                                    minimum: 0
                                    type: integer
                                  estimated:
                                    description: "The pod shared a GPU, whose energy was divided by size or by shares held."
                                    type: boolean
                                  idleJoules:
                                    description: "Of GPUs that nobody held, so only in the unassigned share."
                                    minimum: 0
                                    type: integer
                                  unusedJoules:
                                    description: The part of a pod's activeJoules that its GPUs drew while their utilisation was 0.
                                    minimum: 0
                                    type: integer
                                type: object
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
                      description: "What the energy covers, besides that of measured GPUs. Absent if nothing else was measured."
                      enum:
                      - CpuAndMemory
                      - Mixed
                      - Node
                      type: string
                    sequenceNumber:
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
                        gpu:
                          description: The part of those two that GPUs used. Absent if there is none.
                          properties:
                            activeJoules:
                              description: Of GPUs that were held. It is unassigned if their holders were not known.
                              minimum: 0
                              type: integer
                            estimated:
                              description: "The pod shared a GPU, whose energy was divided by size or by shares held."
                              type: boolean
                            idleJoules:
                              description: "Of GPUs that nobody held, so only in the unassigned share."
                              minimum: 0
                              type: integer
                            unusedJoules:
                              description: The part of a pod's activeJoules that its GPUs drew while their utilisation was 0.
                              minimum: 0
                              type: integer
                          type: object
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
                        gpu:
                          description: The part of those two that GPUs used. Absent if there is none.
                          properties:
                            activeJoules:
                              description: Of GPUs that were held. It is unassigned if their holders were not known.
                              minimum: 0
                              type: integer
                            estimated:
                              description: "The pod shared a GPU, whose energy was divided by size or by shares held."
                              type: boolean
                            idleJoules:
                              description: "Of GPUs that nobody held, so only in the unassigned share."
                              minimum: 0
                              type: integer
                            unusedJoules:
                              description: The part of a pod's activeJoules that its GPUs drew while their utilisation was 0.
                              minimum: 0
                              type: integer
                          type: object
                        idleJoules:
                          description: "Its part of the idle baseline, for reports that share that out."
                          minimum: 0
                          type: integer
                      type: object
                    sequence:
                      description: Format 1's name for sequenceNumber.
                      type: integer
                      minimum: 1
                  required:
                  - endTime
                  - monitor
                  - startTime
                  type: object
                maxItems: 300
                type: array
              detailedPeriods:
                description: "The periods in format 2, which agent 0.1.0 sends if it measures GPUs."
                type: array
                maxItems: 300
                items:
                  type: object
                  required:
                  - period
                  properties:
                    gpu:
                      type: object
                      properties:
                        partial:
                          type: boolean
                        unassigned:
                          type: object
                          properties:
                            activeJoules:
                              type: integer
                              minimum: 0
                            idleJoules:
                              type: integer
                              minimum: 0
                        pods:
                          type: array
                          maxItems: 300
                          items:
                            type: object
                            required:
                            - uid
                            properties:
                              uid:
                                type: string
                                maxLength: 64
                              joules:
                                type: integer
                                minimum: 0
                              unusedJoules:
                                type: integer
                                minimum: 0
                              estimated:
                                type: boolean
                    period:
                      type: object
                      required:
                      - endTime
                      - monitor
                      - sequence
                      - startTime
                      properties:
                        sequence:
                          type: integer
                          minimum: 1
                        startTime:
                          type: string
                          format: date-time
                        endTime:
                          type: string
                          format: date-time
                        measuredMillis:
                          type: integer
                          minimum: 0
                        monitor:
                          type: string
                          maxLength: 253
                        scope:
                          type: string
                          enum:
                          - CpuAndMemory
                          - Mixed
                          - Node
                        gpus:
                          type: boolean
                        system:
                          type: object
                          properties:
                            activeJoules:
                              type: integer
                              minimum: 0
                            idleJoules:
                              type: integer
                              minimum: 0
                        unassigned:
                          type: object
                          properties:
                            activeJoules:
                              type: integer
                              minimum: 0
                            idleJoules:
                              type: integer
                              minimum: 0
                        pods:
                          type: array
                          maxItems: 300
                          items:
                            type: object
                            required:
                            - uid
                            properties:
                              uid:
                                type: string
                                maxLength: 64
                              namespace:
                                type: string
                                maxLength: 63
                              name:
                                type: string
                                maxLength: 253
                              share:
                                type: object
                                properties:
                                  activeJoules:
                                    type: integer
                                    minimum: 0
                                  idleJoules:
                                    type: integer
                                    minimum: 0
                              partial:
                                type: boolean
                              ended:
                                type: boolean
            required:
            - epoch
            type: object
        type: object
        required:
        - spec
    served: true
    storage: true
