apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: ${name}
  labels:
    networking.knative.dev/visibility: cluster-local
  annotations:
    serving.kserve.io/deploymentMode: Knative
spec:
  predictor:
    annotations:
      $merge: ${podAnnotations}
      autoscaling.knative.dev/scale-down-delay: ${scaling.idleSeconds}s
      # Without this, a new service would start a replica at once. It needs allow-zero-initial-scale.
      autoscaling.knative.dev/initial-scale: "0"
    minReplicas: ${scaling.min}
    maxReplicas: ${scaling.max}
    scaleMetric: concurrency
    scaleTarget: ${scaling.target}
    timeout: ${scaling.activationSeconds}
    nodeSelector: ${pod.nodeSelector}
    tolerations: ${pod.tolerations}
    volumes: ${pod.volumes}
    securityContext: ${pod.securityContext}
    shareProcessNamespace: ${pod.shareProcessNamespace}
    enableServiceLinks: ${pod.enableServiceLinks}
    automountServiceAccountToken: ${pod.automountServiceAccountToken}
    imagePullSecrets: ${pod.imagePullSecrets}
    runtimeClassName: ${pod.runtimeClassName}
    containers:
      - $merge: ${engine}
        name: kserve-container
        # KServe puts 1 CPU and 2Gi in the place of a missing limit, and a larger request would then be invalid.
        resources: ${limitedResources}
        # Knative takes only a few names for a port.
        ports:
          - containerPort: ${port}
