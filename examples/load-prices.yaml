# Loads tomorrow's prices each afternoon. Set PRICES to your source, and give its unit. See docs/reference/tariffs.md.
apiVersion: v1
kind: ServiceAccount
metadata: {name: load-prices, namespace: billing}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: powermon-load-prices}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: powermon-tariffs}
subjects:
  - {kind: ServiceAccount, name: load-prices, namespace: billing}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: load-prices, namespace: billing}
spec:
  schedule: "30 15 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          serviceAccountName: load-prices
          restartPolicy: Never
          securityContext: {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
          volumes:
            - {name: files, emptyDir: {}}
          containers:
            - name: load-prices
              image: curlimages/curl
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
              volumeMounts:
                - {name: files, mountPath: /files}
              workingDir: /files
              env:
                - {name: POWERMON, value: "http://powermon.powermon-system.svc"}
                - {name: TOKEN_FILE, value: /var/run/secrets/kubernetes.io/serviceaccount/token}
                - {name: PRICES, value: "https://prices.example.com/day-ahead.csv"}
              command:
                - sh
                - -ec
                - |
                  curl -sS --fail --location --output prices.csv "$PRICES"
                  curl -sS --fail-with-body --header "Authorization: Bearer $(cat "$TOKEN_FILE")" \
                    --upload-file prices.csv "$POWERMON/api/v1/tariffs/price?unit=MWh"
