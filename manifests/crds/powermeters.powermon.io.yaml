# Generated from the Java classes by `make generate`.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: powermeters.powermon.io
  annotations:
    powermon.io/schema-revision: "3"
spec:
  group: powermon.io
  names:
    kind: PowerMeter
    categories:
    - powermon
    plural: powermeters
    shortNames:
    - pmet
    singular: powermeter
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.protocol
      name: Protocol
      type: string
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: Ready
      type: string
    - jsonPath: .status.measured
      name: Measured
      type: string
    - jsonPath: .status.updateTime
      name: Updated
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "Servers' BMCs or rack PDUs, which the optional powermon-meter reads over the network."
        properties:
          spec:
            description: "What to read. The Secret, and not this, says where its password may go."
            properties:
              authentication:
                default: Basic
                description: "How to log in to Redfish. Basic holds no session, and Session holds one for each device."
                enum:
                - Basic
                - Session
                type: string
              credentials:
                description: The name of a Secret that is listed in the chart's meter.secrets.
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: string
              pdus:
                description: The PDUs to read.
                items:
                  properties:
                    address:
                      description: HOST or HOST:PORT.
                      maxLength: 300
                      minLength: 1
                      type: string
                    budgets:
                      description: "The groups that it feeds. Each is judged by the sum of its PDUs, so list all of a group's. They also count in any other group that holds all of its nodes."
                      items:
                        properties:
                          group:
                            description: A value of that budget's perLabel label. Leave it out if the budget has no perLabel.
                            maxLength: 63
                            type: string
                          name:
                            description: A PowerBudget.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                        required:
                        - name
                        type: object
                      maxItems: 8
                      type: array
                    name:
                      description: Its name in statuses and messages.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - address
                  - name
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
              pollSeconds:
                default: 30
                description: The time between two reads of one device.
                maximum: 300
                minimum: 2
                type: integer
                x-kubernetes-validations:
                - rule: self >= 2 && self <= 300
                  message: must be from 2 to 300
              protocol:
                default: Redfish
                description: SNMP is for PDUs only.
                enum:
                - Redfish
                - SNMP
                type: string
              readingPath:
                description: "The Redfish system, chassis, PDU or reading to use, where it cannot be found. {node} stands for the node's name."
                maxLength: 256
                pattern: "^/redfish/v1/[^\\s?#]+$"
                type: string
              servers:
                description: The nodes whose BMCs to read. A node that several PowerMeters select belongs to the oldest.
                properties:
                  addressAnnotation:
                    description: The Node annotation that holds the BMC's HOST or HOST:PORT.
                    maxLength: 317
                    minLength: 1
                    type: string
                  addressTemplate:
                    description: "The BMC's HOST or HOST:PORT, in which {node} stands for the node's name."
                    maxLength: 300
                    minLength: 1
                    type: string
                  mode:
                    default: Fallback
                    description: "Fallback polls the nodes that have no other whole-node reading, and checks the rest every 30 minutes. Always polls them all."
                    enum:
                    - Always
                    - Fallback
                    type: string
                  pathAnnotation:
                    description: "The Node annotation that holds a readingPath for that node, where nodes share a BMC."
                    maxLength: 317
                    minLength: 1
                    type: string
                  selector:
                    description: "A standard label selector. Without one, every monitored node is selected."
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
                type: object
                x-kubernetes-validations:
                - message: give either addressTemplate or addressAnnotation
                  rule: has(self.addressTemplate) != has(self.addressAnnotation)
              snmp:
                description: Which SNMP values hold the power.
                properties:
                  milliwattsPerUnit:
                    default: 1000
                    description: "The unit of oid's values: 1000 for watts, and 100 for tenths of a watt. With 1000, a profile's column keeps that profile's unit."
                    maximum: 1000000
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - rule: self >= 1 && self <= 1000000
                      message: must be from 1 to 1000000
                  oid:
                    description: "For any other PDU: a value, or a column whose rows are summed."
                    maxLength: 256
                    pattern: "^\\.?[0-9]+(\\.[0-9]+)+$"
                    type: string
                  profile:
                    default: Auto
                    description: "The PDU's family, such as Apc or Raritan. Auto tries each that the meter knows."
                    maxLength: 32
                    pattern: "^[A-Za-z0-9]+$"
                    type: string
                type: object
                x-kubernetes-validations:
                - message: give either profile or oid
                  rule: '!has(self.oid) || self.profile == ''Auto'''
            required:
            - credentials
            type: object
            x-kubernetes-validations:
            - message: give either servers or pdus
              rule: has(self.servers) != (has(self.pdus) && size(self.pdus) > 0)
            - message: "servers, readingPath and sessions need protocol Redfish"
              rule: self.protocol == 'Redfish' || !(has(self.servers) || has(self.readingPath) || self.authentication == 'Session')
            - message: snmp needs protocol SNMP
              rule: self.protocol == 'SNMP' || !has(self.snmp)
          status:
            description: "Written by powermon-meter. If that stops, the operator removes the figures. Each node's reading is in its NodePower."
            properties:
              conditions:
                description: "Ready: the devices can be read."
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
              intervalSeconds:
                description: The longest time until the next write.
                type: integer
              measured:
                description: "The devices that answer over all of them, such as 37/40."
                type: string
              observedGeneration:
                description: The generation of the spec that the meter last saw.
                type: integer
              pdus:
                description: "Each PDU, with its reading."
                items:
                  properties:
                    cause:
                      description: "What is wrong, as one CamelCase word."
                      type: string
                    epoch:
                      description: Changes when joules and measuredMillis start again from 0.
                      type: string
                    joules:
                      description: The energy that all of its polls in this epoch add up to. Budgets take their means from it.
                      minimum: 0
                      type: integer
                    measuredMillis:
                      description: The time that joules covers.
                      minimum: 0
                      type: integer
                    name:
                      description: As in the spec.
                      type: string
                    reason:
                      description: "Where the number comes from, or why there is none."
                      type: string
                    retryTime:
                      description: "After a refused password, when the meter will try again."
                      type: string
                      format: date-time
                    session:
                      description: "The path of its open Redfish session, for the next meter to close."
                      type: string
                    state:
                      description: Only Working comes with watts.
                      enum:
                      - Failing
                      - Working
                      type: string
                    units:
                      description: "The most units or inlets that it has listed under this name. With fewer, it has no watts."
                      minimum: 0
                      type: integer
                    watts:
                      description: Its latest power. Absent when unknown.
                      minimum: 0
                      type: integer
                  required:
                  - name
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
              problems:
                description: "The first nodes whose BMC fails, or disagrees with their agent."
                items:
                  properties:
                    cause:
                      description: "What is wrong, as one CamelCase word."
                      type: string
                    name:
                      description: The node.
                      type: string
                    reason:
                      description: "What is wrong, and the remedy."
                      type: string
                  type: object
                maxItems: 20
                type: array
              sequence:
                description: Rises with each write. The operator judges the PDUs' freshness by this.
                type: integer
                x-kubernetes-validations:
                - message: a later write has arrived already
                  rule: self >= oldSelf
              updateTime:
                description: When the meter wrote this. The figures are not current if that is over three intervals ago.
                type: string
                format: date-time
            type: object
            default:
              conditions:
              - type: Ready
                status: Unknown
                reason: Pending
                message: "powermon-meter has yet to see this; check the chart's meter.enabled, and the meter's pod"
        type: object
        required:
        - spec
    served: true
    storage: true
    subresources:
      status: {}
