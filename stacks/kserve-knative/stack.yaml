# A starting point, written from the docs of KServe and Knative. It has never been run.
#
# Knative refuses most fields of a pod until they are turned on in its ConfigMap config-features. The profiles need
# the kubernetes.podspec-* flags for node selectors, tolerations, volumes, claims, the security context and a shared
# process namespace. Its config-defaults must allow a max-revision-timeout-seconds as long as the activation timeout.
name: kserve-knative
title: An InferenceService on Knative Serving
neverRun: true

# Knative names a Deployment after its revision, so none is given here.
backend:
  label: serving.kserve.io/inferenceservice
  container: kserve-container

# This is Istio's gateway for Knative. With Kourier, use the Service kourier-internal in kourier-system.
address:
  namespace: istio-system
  service: knative-local-gateway
  port: 80
  host: ${name}-predictor.${namespace}.svc.cluster.local

readyWhen:
  - {kind: InferenceService, type: IngressReady}

crds:
  - inferenceservices.serving.kserve.io
  - services.serving.knative.dev
controlPlane:
  - role: kserve-controller
    selector: control-plane=kserve-controller-manager
  - {role: knative-controller, namespace: knative-serving, selector: app=controller}
  - {role: activator, namespace: knative-serving, selector: app=activator}
  - {role: autoscaler, namespace: knative-serving, selector: app=autoscaler}
install: install Knative Serving with a networking layer, and then KServe

# Knative sets the grace period from the timeout.
supplies: [pod.terminationGracePeriodSeconds]
