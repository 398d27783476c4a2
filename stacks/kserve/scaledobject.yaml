apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: ${name}
spec:
  scaleTargetRef:
    name: ${name}-predictor
  minReplicaCount: ${scaling.min}
  maxReplicaCount: ${scaling.max}
  pollingInterval: 1
  # KEDA's cooldown governs the step to zero, and the HorizontalPodAutoscaler's window every other step down.
  cooldownPeriod: ${scaling.idleSeconds}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: ${scaling.idleSeconds}
  triggers:
    - type: external-push
      metadata:
        scalerAddress: keda-add-ons-http-external-scaler.keda:9090
        interceptorRoute: ${name}
