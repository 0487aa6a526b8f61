# The fields of EnergyRecord formats 1 and 2 that the present format lacks. CrdSchema adds them to the CRD.
sequence:
  description: Format 1's name for sequenceNumber.
  type: integer
  minimum: 1
detailedPeriods:
  description: The periods in format 2, which agent 0.1.0 sends if it measures GPUs.
  type: array
  maxItems: 300
  items:
    type: object
    required: [period]
    properties:
      gpu:
        type: object
        properties:
          partial: {type: boolean}
          unassigned: {type: object, properties: {activeJoules: {type: integer, minimum: 0}, idleJoules: {type: integer, minimum: 0}}}
          pods:
            type: array
            maxItems: 300
            items:
              type: object
              required: [uid]
              properties:
                uid: {type: string, maxLength: 64}
                joules: {type: integer, minimum: 0}
                unusedJoules: {type: integer, minimum: 0}
                estimated: {type: boolean}
      period:
        type: object
        required: [endTime, monitor, sequence, startTime]
        properties:
          sequence: {type: integer, minimum: 1}
          startTime: {type: string}
          endTime: {type: string}
          measuredMillis: {type: integer, minimum: 0}
          monitor: {type: string, maxLength: 253}
          scope: {type: string, enum: [CpuAndMemory, Mixed, Node]}
          gpus: {type: boolean}
          system: {type: object, properties: {activeJoules: {type: integer, minimum: 0}, idleJoules: {type: integer, minimum: 0}}}
          unassigned: {type: object, properties: {activeJoules: {type: integer, minimum: 0}, idleJoules: {type: integer, minimum: 0}}}
          pods:
            type: array
            maxItems: 300
            items:
              type: object
              required: [uid]
              properties:
                uid: {type: string, maxLength: 64}
                namespace: {type: string, maxLength: 63}
                name: {type: string, maxLength: 253}
                share: {type: object, properties: {activeJoules: {type: integer, minimum: 0}, idleJoules: {type: integer, minimum: 0}}}
                partial: {type: boolean}
                ended: {type: boolean}
