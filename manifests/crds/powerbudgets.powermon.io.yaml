# Generated from the Java classes by `make generate`.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: powerbudgets.powermon.io
  annotations:
    powermon.io/schema-revision: "3"
spec:
  group: powermon.io
  names:
    kind: PowerBudget
    categories:
    - powermon
    plural: powerbudgets
    shortNames:
    - pbud
    singular: powerbudget
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.watts
      name: Watts
      type: integer
    - jsonPath: .status.limitWatts
      name: Limit
      type: integer
    - jsonPath: .status.headroomWatts
      name: Headroom
      type: integer
    - jsonPath: .status.worstGroup
      name: Worst
      type: string
    - jsonPath: .status.updateTime
      name: Updated
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: ".status.conditions[?(@.type==\"WithinBudget\")].message"
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "A power limit for some nodes, or for each rack of them. It spans monitors, and only observes unless it has a taint."
        properties:
          spec:
            description: "Which nodes, and how much they may draw. Only limitWatts is required."
            properties:
              holdSeconds:
                default: 10
                description: "How long the power must stay past a threshold to raise or clear its alert. A mean that is past it over this time, or over a minute if that is longer, raises it too."
                maximum: 3600
                minimum: 0
                type: integer
                x-kubernetes-validations:
                - rule: self >= 0 && self <= 3600
                  message: must be from 0 to 3600
              hysteresisPercent:
                default: 3
                description: "How far below a threshold the power must fall to clear its alert, as a share of the limit."
                maximum: 50
                minimum: 0
                type: integer
                x-kubernetes-validations:
                - rule: self >= 0 && self <= 50
                  message: must be from 0 to 50
              limitWatts:
                description: "The limit for all selected nodes together or, with perLabel, for each group."
                maximum: 1000000000
                minimum: 1
                type: integer
                x-kubernetes-validations:
                - rule: self >= 1 && self <= 1000000000
                  message: must be from 1 to 1000000000
              nodeSelector:
                additionalProperties:
                  type: string
                description: Labels that a node must have. Empty selects every node.
                maxProperties: 32
                type: object
              overheadWatts:
                description: "Added to the nodes' power, for equipment that has no meter, such as switches. With perLabel, it is added to each group."
                maximum: 1000000000
                minimum: 0
                type: integer
                x-kubernetes-validations:
                - rule: self >= 0 && self <= 1000000000
                  message: must be from 0 to 1000000000
              overrides:
                description: Groups with another limit or overhead.
                items:
                  properties:
                    group:
                      description: A value of the perLabel label.
                      maxLength: 63
                      type: string
                    limitWatts:
                      description: "That group's limit, in place of the budget's."
                      maximum: 1000000000
                      minimum: 1
                      type: integer
                      x-kubernetes-validations:
                      - rule: self >= 1 && self <= 1000000000
                        message: must be from 1 to 1000000000
                    overheadWatts:
                      description: "That group's overhead, in place of the budget's."
                      maximum: 1000000000
                      minimum: 0
                      type: integer
                      x-kubernetes-validations:
                      - rule: self >= 0 && self <= 1000000000
                        message: must be from 0 to 1000000000
                  required:
                  - group
                  type: object
                  x-kubernetes-validations:
                  - message: an override needs limitWatts or overheadWatts
                    rule: has(self.limitWatts) || has(self.overheadWatts)
                maxItems: 1000
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - group
              perLabel:
                description: "A node label, such as the rack's. Each of its values is a group with a budget of its own."
                maxLength: 317
                pattern: "^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$"
                type: string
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
              taint:
                description: "Holds back new work by tainting the nodes of a group that has an alert. It evicts nothing, and protects no breaker."
                properties:
                  dryRun:
                    default: false
                    description: Taints nothing. The status and Events say what would be done.
                    type: boolean
                  effect:
                    default: PreferNoSchedule
                    description: PreferNoSchedule makes the scheduler favour other nodes. NoSchedule keeps out every new pod that does not tolerate powermon.io/budget.
                    enum:
                    - NoSchedule
                    - PreferNoSchedule
                    type: string
                  from:
                    default: Over
                    description: The alert from which a group is held.
                    enum:
                    - Over
                    - Warning
                    type: string
                  maxNodesPercent:
                    default: 25
                    description: The largest share of the budget's nodes that is held. One group is always allowed.
                    maximum: 100
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - rule: self >= 0 && self <= 100
                      message: must be from 0 to 100
                type: object
              warningPercent:
                default: 90
                description: The share of the limit at which the state becomes Warning.
                maximum: 100
                minimum: 1
                type: integer
                x-kubernetes-validations:
                - rule: self >= 1 && self <= 100
                  message: must be from 1 to 100
            required:
            - limitWatts
            type: object
            x-kubernetes-validations:
            - message: overrides need perLabel
              rule: '!has(self.overrides) || size(self.overrides) == 0 || has(self.perLabel)'
            - message: hysteresisPercent must be less than warningPercent
              rule: self.hysteresisPercent < self.warningPercent
          status:
            description: "With perLabel, the figures at the top are those of the worst group."
            properties:
              assumedWatts:
                description: The part of watts that comes from the nodes' powermon.io/assumed-watts annotations. Absent if none is in use.
                type: integer
              conditions:
                description: "Ready: the budget can be judged. WithinBudget: False for Warning and Over. OverridesMatch, with overrides: each names a group that exists. AssumedWattsValid, where nodes have that annotation: each is a number of watts. PdusReporting, with PDUs: each has a reading that its nodes do not disprove, and names a group that exists. Tainted, with a taint: some nodes are held. TaintLimited: maxNodesPercent keeps a group from being held."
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
              groupCount:
                description: "How many groups there are, listed or not."
                type: integer
              groups:
                description: "The worst groups: Over, Warning, Unknown and Within, each by share of its limit. Without perLabel there is one, named all."
                items:
                  properties:
                    alertTime:
                      description: When its present incident began.
                      type: string
                      format: date-time
                    alertWatts:
                      description: "With an alert, the watts that it rests on. An edit that puts its threshold above them ends it."
                      type: integer
                    assumedNodes:
                      description: The nodes whose watts are assumed.
                      type: integer
                    assumedWatts:
                      description: As for the budget.
                      type: integer
                    firstUncertainNode:
                      description: "The first of those, by name."
                      type: string
                    headroomWatts:
                      description: As for the budget.
                      type: integer
                    limitWatts:
                      description: As for the budget.
                      type: integer
                    meanWatts:
                      description: "Its mean power over a minute, or over the hold time if that is longer. While some of that time or some reading is missing, it is absent, or a lower bound that explains an alert."
                      type: integer
                    name:
                      description: The label's value.
                      type: string
                    nodes:
                      description: Its nodes.
                      type: integer
                    overheadWatts:
                      description: "The part of watts that is overhead, unless PDUs measure the group."
                      type: integer
                    pdus:
                      description: "The PDUs that feed it or racks in it, if a PowerMeter lists any."
                      properties:
                        basis:
                          description: "Where the group's watts come from. PdusAndNodes: PDUs measure racks in it, and the rest is added. The other two are lower bounds. Nodes: a PDU is silent, or reads less than its nodes. LowerBound: the other PDUs then show more than the nodes, or a restarted operator has yet to hear from the meter."
                          enum:
                          - LowerBound
                          - Nodes
                          - Pdus
                          - PdusAndNodes
                          type: string
                        differenceWatts:
                          description: "What the PDUs measure, less what nodeWatts has for the same equipment. Present if every PDU has a reading and no node is uncertain."
                          type: integer
                        measured:
                          description: "The PDUs with a fresh reading over all of them, such as 1/2."
                          type: string
                        nodeWatts:
                          description: "What the group's watts would be without PDUs, overhead and assumed watts included."
                          type: integer
                        watts:
                          description: The sum of those readings.
                          type: integer
                      type: object
                    peakTime:
                      description: When that was.
                      type: string
                      format: date-time
                    peakWatts:
                      description: "The highest watts seen, or the highest mean if that is more."
                      type: integer
                    pendingState:
                      description: "While a hold is running, the state that it leads to."
                      enum:
                      - Over
                      - Unknown
                      - Warning
                      - Within
                      type: string
                    pendingTime:
                      description: "When that state begins, if the power stays as it is."
                      type: string
                      format: date-time
                    recentPeaks:
                      description: The highest watts of the last day and week.
                      properties:
                        dayTime:
                          description: When that was.
                          type: string
                          format: date-time
                        dayWatts:
                          description: The highest watts in this hour and the 24 before it.
                          type: integer
                        history:
                          description: What version 0.1.0 wrote in place of retained. It is only read.
                          type: string
                        retained:
                          description: "For the next operator: these peaks, and the lower ones that follow when they expire."
                          items:
                            properties:
                              time:
                                description: When it was.
                                type: string
                                format: date-time
                              watts:
                                description: Its watts.
                                type: integer
                            type: object
                          type: array
                        weekTime:
                          description: When that was.
                          type: string
                          format: date-time
                        weekWatts:
                          description: "The highest watts today and in the 7 days before, by UTC."
                          type: integer
                      type: object
                    state:
                      description: As for the budget.
                      enum:
                      - Over
                      - Unknown
                      - Warning
                      - Within
                      type: string
                    taintedNodes:
                      description: "Its nodes that have the taint powermon.io/budget, from any budget."
                      type: integer
                    topPods:
                      description: "The largest pods that its nodes report, largest first."
                      items:
                        properties:
                          lowerBound:
                            description: "It may draw more: its node is not measured whole, or has a topPodsProblem."
                            type: boolean
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace.
                            type: string
                          node:
                            description: Its node.
                            type: string
                          watts:
                            description: As in its node's topPods.
                            type: integer
                          workload:
                            description: "Its topmost controller, such as Job/train. It is known only with accounting on."
                            type: string
                        type: object
                      maxItems: 5
                      type: array
                    topPodsProblem:
                      description: Why topPods may lack a larger pod.
                      type: string
                    uncertainNodes:
                      description: "Nodes with neither a fresh, unflagged whole-node reading nor assumed watts. Zero while PDUs measure the group."
                      type: integer
                    watts:
                      description: As for the budget.
                      type: integer
                  type: object
                maxItems: 50
                type: array
              headroomWatts:
                description: "The limit less the power, or less the mean if that is higher and causes an alert. Absent when only a lower bound is known, unless that is already over."
                type: integer
              incidents:
                description: "The last alerts of all groups, newest first. One that goes on is kept before any that has ended."
                items:
                  properties:
                    endTime:
                      description: When the group was seen to have left that state. Absent until then.
                      type: string
                      format: date-time
                    group:
                      description: The group's name.
                      type: string
                    limitWatts:
                      description: The limit at the peak.
                      type: integer
                    lowerBound:
                      description: "The peak may have been higher, since some reading was missing."
                      type: boolean
                    peakTime:
                      description: When the peak was.
                      type: string
                      format: date-time
                    peakWatts:
                      description: "The highest watts in that time, or the highest mean if that is more."
                      type: integer
                    startTime:
                      description: When its alert began.
                      type: string
                      format: date-time
                    state:
                      description: Warning or Over.
                      enum:
                      - Over
                      - Unknown
                      - Warning
                      - Within
                      type: string
                    topPods:
                      description: The largest pods at the peak.
                      items:
                        properties:
                          lowerBound:
                            description: "It may draw more: its node is not measured whole, or has a topPodsProblem."
                            type: boolean
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: Its namespace.
                            type: string
                          node:
                            description: Its node.
                            type: string
                          watts:
                            description: As in its node's topPods.
                            type: integer
                          workload:
                            description: "Its topmost controller, such as Job/train. It is known only with accounting on."
                            type: string
                        type: object
                      maxItems: 5
                      type: array
                    topPodsProblem:
                      description: Why topPods may lack a larger pod.
                      type: string
                  type: object
                maxItems: 20
                type: array
              limitWatts:
                description: The limit that applies.
                type: integer
              observedGeneration:
                description: The generation of the spec that the operator last saw.
                type: integer
              pduDoubts:
                description: "For the next operator: the PDUs that are not believed, or that a group has lost to a change of labels."
                items:
                  properties:
                    disprovedByWatts:
                      description: The power that disproved the group's own PDUs.
                      type: integer
                    group:
                      description: The group's name.
                      type: string
                    lostFeed:
                      description: "The budget and group, such as racks/r07, whose PDUs no longer count in this group."
                      type: string
                    node:
                      description: A node of this group that those PDUs fed.
                      type: string
                  type: object
                maxItems: 250
                type: array
              selection:
                description: "The perLabel, nodeSelector and selector that the peaks belong to. Peaks start afresh when they change."
                type: string
              state:
                description: "Within needs a reading from every PDU, and a fresh whole-node reading or assumed watts for every other node. It begins only below the warning level. Otherwise the state is Unknown, or the alert that it was."
                enum:
                - Over
                - Unknown
                - Warning
                - Within
                type: string
              unlabelledNodes:
                description: "Selected nodes that lack the perLabel label, and so count towards no group."
                type: integer
              unlistedGroups:
                description: "The groups beyond the list, with what a new operator needs to keep their alerts and peaks."
                items:
                  properties:
                    alertTime:
                      description: As for a listed group.
                      type: string
                      format: date-time
                    alertWatts:
                      description: As for a listed group.
                      type: integer
                    name:
                      description: The label's value.
                      type: string
                    peakHistory:
                      description: As recentPeaks.history of a listed group.
                      type: string
                    peakTime:
                      description: As for a listed group.
                      type: string
                      format: date-time
                    peakWatts:
                      description: As for a listed group.
                      type: integer
                    retainedPeaks:
                      description: As recentPeaks.retained of a listed group.
                      items:
                        properties:
                          time:
                            description: When it was.
                            type: string
                            format: date-time
                          watts:
                            description: Its watts.
                            type: integer
                        type: object
                      type: array
                    state:
                      description: As for a listed group.
                      enum:
                      - Over
                      - Unknown
                      - Warning
                      - Within
                      type: string
                  type: object
                maxItems: 5000
                type: array
              updateTime:
                description: "When the operator last confirmed these figures. It does so at least each minute, so older ones may be wrong."
                type: string
                format: date-time
              watts:
                description: "The sum of fresh readings, assumed watts and overhead, with PDUs in place of the nodes that they feed. It is a lower bound while a node is uncertain or a PDU is silent."
                type: integer
              worstGroup:
                description: "With perLabel, the name of the first group."
                type: string
            type: object
        type: object
        required:
        - spec
    served: true
    storage: true
    subresources:
      status: {}
