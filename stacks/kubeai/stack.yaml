# A starting point, written from KubeAI's docs. It has never been run, and needs work in two places.
#
# KubeAI serves only the Models of the namespace in which it runs, while a run has a namespace of its own. It must be
# made to serve that one, whose name -namespace chooses.
#
# KubeAI also builds the pod itself, from its own settings. The rendering checks compare that pod with the device
# profile, so write a profile whose arguments, mounts and probes are the ones that KubeAI gives.
name: kubeai
title: A Model of KubeAI
neverRun: true

# KubeAI makes pods without a Deployment.
backend:
  label: model
  container: server

address:
  namespace: kubeai
  service: kubeai
  port: 80
  prefix: /openai

crds:
  - models.kubeai.org
controlPlane:
  - {role: kubeai, selector: app.kubernetes.io/name=kubeai}
install: install KubeAI's Helm chart in the namespace kubeai

supplies:
  - pod
  - engine.args
  - engine.env
  - engine.ports
  - engine.readinessProbe
  - engine.resources
  - engine.volumeMounts
