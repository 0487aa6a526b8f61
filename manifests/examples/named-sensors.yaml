# Adds up two supply sensors, and scales the sum by 1.04 to match the rack's PDU.
apiVersion: powermon.io/v1alpha1
kind: PowerMonitor
metadata:
  name: storage
spec:
  nodeSelector:
    pool: storage
  sources:
    ipmi:
      mode: Sensors
      sensors: [PS1 Input Power, PS2 Input Power]
  calibrationPermille: 1040
