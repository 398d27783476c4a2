apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: ${name}
  annotations:
    serving.kserve.io/deploymentMode: Standard
    # This leaves the number of replicas to KEDA.
    serving.kserve.io/autoscalerClass: external
spec:
  predictor:
    $merge: ${pod}
    annotations: ${podAnnotations}
    minReplicas: ${scaling.min}
    containers:
      - $merge: ${engine}
        name: kserve-container
        # KServe puts 1 CPU and 2Gi in the place of a missing limit, and a larger request would then be invalid.
        resources: ${limitedResources}
        # The drain hook. The add-on does not drain, and an engine cuts its streams when it is told to stop.
        lifecycle:
          preStop:
            sleep:
              seconds: ${scaling.drainSeconds}
