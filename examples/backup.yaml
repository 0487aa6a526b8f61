# Backs up the ledger each night into the claim ledger-backups, and keeps 30 days. See docs/reference/database.md.
apiVersion: v1
kind: ServiceAccount
metadata: {name: backup, namespace: billing}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: powermon-backup}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: powermon-backups}
subjects:
  - {kind: ServiceAccount, name: backup, namespace: billing}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: backup, namespace: billing}
spec:
  schedule: "0 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          serviceAccountName: backup
          restartPolicy: Never
          securityContext: {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
          volumes:
            - {name: files, persistentVolumeClaim: {claimName: ledger-backups}}
          containers:
            - name: backup
              image: curlimages/curl
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
              volumeMounts:
                - {name: files, mountPath: /files}
              workingDir: /files
              env:
                - {name: POWERMON, value: "http://powermon.powermon-system.svc"}
                - {name: TOKEN_FILE, value: /var/run/secrets/kubernetes.io/serviceaccount/token}
              command:
                - sh
                - -ec
                - |
                  curl -sS --fail --header "Authorization: Bearer $(cat "$TOKEN_FILE")" --output ledger.part "$POWERMON/api/v1/backup"
                  gzip -t < ledger.part
                  mv ledger.part "ledger-$(date +%F).gz"
                  find . -name 'ledger-*.gz' -mtime +30 -delete
