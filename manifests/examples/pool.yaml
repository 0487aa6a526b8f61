# Takes the nodes labelled pool=compute from the default monitor.
apiVersion: powermon.io/v1alpha1
kind: PowerMonitor
metadata:
  name: compute
spec:
  nodeSelector:
    pool: compute
  sampleIntervalSeconds: 5
  reportIntervalSeconds: 10
  drift:
    action: Restart
    maxDeviceHandles: 3
  agent:
    tolerations:
      - key: dedicated
        value: compute
        effect: NoSchedule
    resources:
      limits:
        memory: 160Mi
