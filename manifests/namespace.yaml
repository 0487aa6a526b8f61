apiVersion: v1
kind: Namespace
metadata:
  name: powermon-system
  labels:
    # The agents open the host's devices.
    pod-security.kubernetes.io/enforce: privileged
