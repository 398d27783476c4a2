apiVersion: v1
kind: Namespace
metadata:
  name: assay-job
  labels:
    pod-security.kubernetes.io/enforce: restricted
