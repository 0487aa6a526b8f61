# Writes last month's bill as FOCUS into the claim bills. It fails if the month is not closed yet. See docs/month-end.md.
apiVersion: v1
kind: ServiceAccount
metadata: {name: monthly-export, namespace: billing}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: powermon-monthly-export}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: powermon-cluster-reports}
subjects:
  - {kind: ServiceAccount, name: monthly-export, namespace: billing}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: monthly-export, namespace: billing}
spec:
  schedule: "0 6 9 * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          serviceAccountName: monthly-export
          restartPolicy: Never
          securityContext: {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
          volumes:
            - {name: files, persistentVolumeClaim: {claimName: bills}}
          containers:
            - name: monthly-export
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
                  get() { curl -sS --fail-with-body --header "Authorization: Bearer $(cat "$TOKEN_FILE")" "$POWERMON/api/v1/report?window=lastmonth&$1"; }
                  get by=monitor | grep -q '"closed":true' || { echo "last month is not closed; see /api/v1/months"; exit 1; }
                  get 'by=namespace&overhead=shared&format=focus' > bill.part || { cat bill.part; exit 1; }
                  mv bill.part "bill-exported-$(date +%F).csv"
