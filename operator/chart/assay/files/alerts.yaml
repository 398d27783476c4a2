groups:
  - name: assay
    rules:
      - alert: AssayOperatorHasNoLeader
        expr: absent(leader_election_master_status{name="assay-operator"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of the Assay operator leads, so changes to services are not applied.
      - alert: AssayServiceDegraded
        expr: max by (service_namespace, service_name) (assay_llmservice_phase{phase="Degraded"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: LLMService {{ $labels.service_namespace }}/{{ $labels.service_name }} is degraded; kubectl describe gives the cause.
      - alert: AssayAutoscalingDown
        expr: max by (service_namespace, service_name) (assay_llmservice_autoscaling_ready) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: LLMService {{ $labels.service_namespace }}/{{ $labels.service_name }} can neither wake nor give back its accelerators.
      - alert: AssayActivationTimeouts
        expr: sum by (namespace, service) (increase(noctaya_gateway_rejections_total{reason="activation_timeout"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Requests to {{ $labels.namespace }}/{{ $labels.service }} timed out waiting for a backend.
      - alert: AssayQueueFull
        expr: sum by (namespace, service) (rate(noctaya_gateway_rejections_total{reason="queue_full"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The gateway of {{ $labels.namespace }}/{{ $labels.service }} keeps refusing requests; raise scaling.max or endpoint.maxQueue.
      - alert: AssayDevicesThrash
        expr: >-
          sum by (service_namespace) (rate(assay_llmservice_device_seconds_total{state="loading"}[30m]))
          / sum by (service_namespace) (rate(assay_llmservice_device_seconds_total[30m])) > 0.25
          and sum by (service_namespace) (increase(assay_llmservice_yields_total[30m])) > 3
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Models in {{ $labels.service_namespace }} keep displacing each other, and load for over a quarter of their devices' time; add devices, or raise scaling.holdTime.
