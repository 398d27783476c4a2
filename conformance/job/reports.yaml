# Reports outlive the Job on this volume.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: assay-reports
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
# An idle pod through which they are fetched.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: assay-reports
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: assay-reports}
  template:
    metadata:
      labels: {app.kubernetes.io/name: assay-reports}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: export
          image: ghcr.io/assay-project/assay
          command: [/assay-export, wait]
          resources:
            requests: {cpu: 10m, memory: 16Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: reports, mountPath: /work, readOnly: true}
      volumes:
        - name: reports
          persistentVolumeClaim: {claimName: assay-reports}
