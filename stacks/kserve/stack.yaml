# KServe's Standard mode does not wake a service by itself, so KEDA's HTTP add-on stands in front of it.
# The add-on has no limit on the requests that it holds, so no template uses ${scaling.queue}.
name: kserve
title: An InferenceService in Standard mode, behind KEDA's HTTP add-on

backend:
  label: serving.kserve.io/inferenceservice
  container: kserve-container
  deployment: ${name}-predictor

address:
  namespace: keda
  service: keda-add-ons-http-interceptor-proxy
  port: 8080
  host: ${name}.${namespace}.example

readyWhen:
  - {kind: InterceptorRoute, type: Ready}
  - {kind: ScaledObject, type: Ready}

crds:
  - scaledobjects.keda.sh
  - interceptorroutes.http.keda.sh
  - inferenceservices.serving.kserve.io
controlPlane:
  - role: kserve-controller
    selector: control-plane=kserve-controller-manager
  # These selectors fit both the add-on's Helm chart and its plain manifests, which label the pods differently.
  - role: http-operator
    selector: >-
      app.kubernetes.io/name in (http, http-add-on),
      app.kubernetes.io/instance notin (interceptor, external-scaler),
      app.kubernetes.io/component notin (interceptor, scaler)
  - role: interceptor
    selector: >-
      app.kubernetes.io/name in (http, http-add-on),
      app.kubernetes.io/instance notin (operator, external-scaler),
      app.kubernetes.io/component notin (operator, scaler)
  - role: scaler
    selector: >-
      app.kubernetes.io/name in (http, http-add-on),
      app.kubernetes.io/instance notin (operator, interceptor),
      app.kubernetes.io/component notin (operator, interceptor)
install: >-
  install KServe, KEDA, and KEDA's HTTP add-on 0.15 or later in the namespace keda,
  with KEDA_HTTP_MAX_IDLE_CONNS_PER_HOST=-1 for its interceptor
