apiVersion: batch/v1
kind: Job
metadata:
  name: assay
spec:
  # A failed run is a result. Trying again would hide it.
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: assay
      # An interrupted run removes its namespace, and then writes a partial report.
      terminationGracePeriodSeconds: 720
      affinity:
        # The reports' volume can be mounted on one node at a time.
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: assay-reports}
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: assay
          image: ghcr.io/assay-project/assay
          args: [run, --config=/config/options.yaml, --kubeconfig=/config/kubeconfig.yaml, --key=/key/assay.key]
          # Each run makes a new folder under /work/assay-reports.
          workingDir: /work
          env:
            - name: COSIGN_PASSWORD
              valueFrom:
                secretKeyRef: {name: assay-key, key: password, optional: true}
          resources:
            requests: {cpu: 200m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /config}
            - {name: key, mountPath: /key}
            - {name: reports, mountPath: /work}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: assay}
        - name: key
          secret: {secretName: assay-key}
        - name: reports
          persistentVolumeClaim: {claimName: assay-reports}
        - name: tmp
          emptyDir: {}
