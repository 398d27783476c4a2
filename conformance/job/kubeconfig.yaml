# The pod's own cluster, as its ServiceAccount. The token is read again whenever kubelet renews it.
apiVersion: v1
kind: Config
current-context: in-cluster
contexts:
  - name: in-cluster
    context: {cluster: in-cluster, user: assay}
clusters:
  - name: in-cluster
    cluster:
      server: https://kubernetes.default.svc
      certificate-authority: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
users:
  - name: assay
    user:
      tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
