# The add-on has no limit on the requests that it holds, so no template uses ${scaling.queue}.
name: keda-http
title: A Deployment behind KEDA's HTTP add-on

backend:
  label: app.kubernetes.io/name
  container: engine
  deployment: ${name}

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
controlPlane:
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
  install KEDA, and its HTTP add-on 0.15 or later in the namespace keda,
  with KEDA_HTTP_MAX_IDLE_CONNS_PER_HOST=-1 for its interceptor
