# One budget for each rack. A rack is Warning from 90% of its limit.
apiVersion: powermon.io/v1alpha1
kind: PowerBudget
metadata:
  name: racks
spec:
  perLabel: example.com/rack
  limitWatts: 11000
  overheadWatts: 400 # the switches in each rack
  overrides:
    - group: gpu-1
      limitWatts: 32000
  warningPercent: 90
  holdSeconds: 10
  taint: # holds back new work on a rack that is Over
    effect: PreferNoSchedule
    dryRun: true
