apiVersion: v2
name: powermon
description: Power monitoring, rack budgets and energy accounting for bare-metal nodes
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0"
keywords: [power, energy, ipmi, redfish, rapl, gpu]
# Keep these last: `make release` appends the images and the links.
annotations:
  artifacthub.io/license: Apache-2.0
  artifacthub.io/category: monitoring-logging
  artifacthub.io/operator: "true"
  artifacthub.io/operatorCapabilities: Seamless Upgrades
  artifacthub.io/crds: |
    - {kind: PowerMonitor, version: v1alpha1, name: powermonitors.powermon.io, displayName: Power monitor,
       description: Measures the power of a pool of nodes.}
    - {kind: NodePower, version: v1alpha1, name: nodepowers.powermon.io, displayName: Node power,
       description: The power and energy of one node.}
    - {kind: PowerBudget, version: v1alpha1, name: powerbudgets.powermon.io, displayName: Power budget,
       description: A power limit for some nodes or for each rack.}
    - {kind: PowerMeter, version: v1alpha1, name: powermeters.powermon.io, displayName: Power meter,
       description: BMCs or rack PDUs that are read over the network.}
    - {kind: EnergyRecord, version: v1alpha1, name: energyrecords.powermon.io, displayName: Energy record,
       description: Accounted energy on its way from a node to the ledger.}
  artifacthub.io/crdsExamples: |
    - apiVersion: powermon.io/v1alpha1
      kind: PowerMonitor
      metadata: {name: compute}
      spec: {nodeSelector: {pool: compute}}
    - apiVersion: powermon.io/v1alpha1
      kind: PowerBudget
      metadata: {name: racks}
      spec: {perLabel: example.com/rack, limitWatts: 11000}
