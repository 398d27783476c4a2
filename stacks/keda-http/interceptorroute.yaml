apiVersion: http.keda.sh/v1beta1
kind: InterceptorRoute
metadata:
  name: ${name}
spec:
  target:
    service: ${name}
    port: 80
  rules:
    - hosts:
        - ${name}.${namespace}.example
  scalingMetric:
    concurrency:
      targetValue: ${scaling.target}
  timeouts:
    readiness: ${scaling.activationSeconds}s
    # An answer takes as long as its tokens do, and one that is not a stream sends its header last. 0s means no limit.
    request: 0s
    responseHeader: 0s
