# The suite as a Job. See docs/validate/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: assay-job
resources: [namespace.yaml, rbac.yaml, reports.yaml, job.yaml]
# On OpenShift, remove the # of the next line.
# components: [openshift]
configMapGenerator:
  - name: assay
    files: [options.yaml, kubeconfig.yaml]
images:
  # Set newTag to a release's version, and newName for a mirror.
  - name: ghcr.io/assay-project/assay
    newTag: v0.0.0-dev
