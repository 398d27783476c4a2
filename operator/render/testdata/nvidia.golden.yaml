- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    labels:
      app.kubernetes.io/component: cache
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/managed-by: assay-operator
    name: qwen-cache
    namespace: ai
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 50Gi
  status: {}
- apiVersion: batch/v1
  kind: Job
  metadata:
    labels:
      app.kubernetes.io/component: prewarm
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/managed-by: assay-operator
    name: qwen-prewarm-3c0edb83
    namespace: ai
  spec:
    backoffLimit: 2
    template:
      metadata:
        labels:
          app.kubernetes.io/component: prewarm
          app.kubernetes.io/instance: qwen
          app.kubernetes.io/managed-by: assay-operator
          serving.noctaya.io/llmservice: qwen
          serving.noctaya.io/prewarm: qwen
      spec:
        affinity:
          podAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/component: backend
                    serving.noctaya.io/llmservice: qwen
                topologyKey: kubernetes.io/hostname
              weight: 100
        automountServiceAccountToken: false
        containers:
        - command:
          - python3
          - -c
          - |
            import os, sys
            from huggingface_hub import constants, model_info, snapshot_download
            model, revision = sys.argv[1], sys.argv[2] or None
            folder = snapshot_download(model, revision=revision)
            files = [] if constants.HF_HUB_OFFLINE else model_info(model, revision=revision).siblings
            missing = [file.rfilename for file in files if not os.path.exists(os.path.join(folder, file.rfilename))]
            sys.exit(f"the download is incomplete: it lacks {missing}" if missing else 0)
          - Qwen/Qwen3-0.6B
          - ""
          env:
          - name: HF_HOME
            value: /cache/huggingface
          - name: MODELSCOPE_CACHE
            value: /cache/modelscope
          - name: NVIDIA_VISIBLE_DEVICES
            value: void
          - name: TORCH_DEVICE_BACKEND_AUTOLOAD
            value: "0"
          image: vllm/vllm-openai:v0.18.0
          name: prewarm
          resources: {}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /cache
            name: cache
        enableServiceLinks: false
        restartPolicy: Never
        securityContext:
          fsGroup: 65532
          fsGroupChangePolicy: OnRootMismatch
        tolerations:
        - effect: NoSchedule
          key: nvidia.com/gpu
          operator: Exists
        volumes:
        - name: cache
          persistentVolumeClaim:
            claimName: qwen-cache
  status: {}
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/component: gateway
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/managed-by: assay-operator
    name: qwen-gateway
    namespace: ai
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/component: gateway
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/managed-by: assay-operator
    name: qwen-gateway
    namespace: ai
  rules:
  - apiGroups:
    - discovery.k8s.io
    resources:
    - endpointslices
    verbs:
    - list
    - watch
  - apiGroups:
    - serving.noctaya.io
    resourceNames:
    - qwen
    resources:
    - llmservices
    verbs:
    - get
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: gateway
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/managed-by: assay-operator
    name: qwen-gateway
    namespace: ai
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: qwen-gateway
  subjects:
  - kind: ServiceAccount
    name: qwen-gateway
    namespace: ai
- apiVersion: v1
  kind: Service
  metadata:
    annotations:
      prometheus.io/path: /metrics
      prometheus.io/port: "8000"
      prometheus.io/scrape: "true"
      serving.noctaya.io/metric-kv-cache-util: vllm:kv_cache_usage_perc
      serving.noctaya.io/metric-queue-depth: vllm:num_requests_waiting
      serving.noctaya.io/metric-running: vllm:num_requests_running
      serving.noctaya.io/metric-ttft: vllm:time_to_first_token_seconds
    labels:
      app.kubernetes.io/component: backend
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/managed-by: assay-operator
    name: qwen-backend
    namespace: ai
  spec:
    ports:
    - name: http
      port: 8000
      protocol: TCP
      targetPort: http
    selector:
      app.kubernetes.io/component: backend
      serving.noctaya.io/llmservice: qwen
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    labels:
      app.kubernetes.io/component: gateway
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/managed-by: assay-operator
    name: qwen
    namespace: ai
  spec:
    ports:
    - name: http
      port: 80
      protocol: TCP
      targetPort: 8080
    selector:
      serving.noctaya.io/gateway: qwen
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    labels:
      app.kubernetes.io/component: gateway
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/managed-by: assay-operator
    name: qwen-scaler
    namespace: ai
  spec:
    ports:
    - name: grpc
      port: 9090
      protocol: TCP
      targetPort: 9090
    selector:
      serving.noctaya.io/gateway: qwen
  status:
    loadBalancer: {}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    labels:
      app.kubernetes.io/component: gateway
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/managed-by: assay-operator
    name: qwen-gateway
    namespace: ai
  spec:
    replicas: 1
    selector:
      matchLabels:
        serving.noctaya.io/gateway: qwen
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        labels:
          app.kubernetes.io/component: gateway
          app.kubernetes.io/instance: qwen
          app.kubernetes.io/managed-by: assay-operator
          serving.noctaya.io/gateway: qwen
      spec:
        automountServiceAccountToken: true
        containers:
        - args:
          - serve
          - --client-service=qwen
          - --backend-service=qwen-backend
          - --health-path=/health
          - --max-queue=100
          - --target=10
          - --cold-mode=keepalive
          - --heartbeat-interval=10s
          - --activation-timeout=5m0s
          - --drain-timeout=2m0s
          - --model=qwen
          - --strict-models
          - --drain-port=15990
          env:
          - name: POD_NAME
            valueFrom:
              fieldRef:
                apiVersion: v1
                fieldPath: metadata.name
          - name: POD_NAMESPACE
            valueFrom:
              fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
          image: registry.example/gateway:1
          livenessProbe:
            failureThreshold: 6
            httpGet:
              path: /healthz
              port: 8080
              scheme: HTTP
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 3
          name: gateway
          ports:
          - containerPort: 8080
            name: http
            protocol: TCP
          - containerPort: 9090
            name: grpc
            protocol: TCP
          - containerPort: 9091
            name: peer
            protocol: TCP
          readinessProbe:
            failureThreshold: 15
            httpGet:
              path: /readyz
              port: 8080
              scheme: HTTP
            periodSeconds: 1
            successThreshold: 1
            timeoutSeconds: 3
          resources: {}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          terminationMessagePolicy: FallbackToLogsOnError
        enableServiceLinks: false
        serviceAccountName: qwen-gateway
        terminationGracePeriodSeconds: 445
        tolerations:
        - effect: NoExecute
          key: node.kubernetes.io/not-ready
          operator: Exists
          tolerationSeconds: 30
        - effect: NoExecute
          key: node.kubernetes.io/unreachable
          operator: Exists
          tolerationSeconds: 30
  status: {}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    labels:
      app.kubernetes.io/component: backend
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/managed-by: assay-operator
    name: qwen
    namespace: ai
  spec:
    progressDeadlineSeconds: 5530
    replicas: 0
    selector:
      matchLabels:
        app.kubernetes.io/component: backend
        serving.noctaya.io/llmservice: qwen
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        annotations:
          kubectl.kubernetes.io/default-container: serving
        labels:
          app.kubernetes.io/component: backend
          app.kubernetes.io/instance: qwen
          app.kubernetes.io/managed-by: assay-operator
          serving.noctaya.io/devices: "1"
          serving.noctaya.io/llmservice: qwen
          serving.noctaya.io/runtime: vllm-nvidia
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels:
                  app.kubernetes.io/component: backend
                  serving.noctaya.io/llmservice: qwen
              topologyKey: kubernetes.io/hostname
        automountServiceAccountToken: false
        containers:
        - args:
          - Qwen/Qwen3-0.6B
          - --served-model-name=qwen
          env:
          - name: HF_HOME
            value: /cache/huggingface
          - name: MODELSCOPE_CACHE
            value: /cache/modelscope
          - name: VLLM_CACHE_ROOT
            value: /cache/compile/vllm
          - name: TRITON_CACHE_DIR
            value: /cache/compile/triton
          - name: TORCHINDUCTOR_CACHE_DIR
            value: /cache/compile/inductor
          - name: HF_HUB_OFFLINE
            value: "1"
          image: vllm/vllm-openai:v0.18.0
          lifecycle:
            preStop:
              httpGet:
                path: /drain
                port: 15990
                scheme: HTTP
          livenessProbe:
            failureThreshold: 6
            httpGet:
              path: /health
              port: http
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 5
          name: serving
          ports:
          - containerPort: 8000
            name: http
            protocol: TCP
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /health
              port: http
            periodSeconds: 2
            successThreshold: 1
            timeoutSeconds: 5
          resources:
            limits:
              nvidia.com/gpu: "1"
            requests:
              nvidia.com/gpu: "1"
          startupProbe:
            failureThreshold: 3600
            httpGet:
              path: /health
              port: http
            periodSeconds: 1
            successThreshold: 1
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /cache
            name: cache
          - mountPath: /dev/shm
            name: shm
        - args:
          - drain
          - --timeout=2m0s
          image: registry.example/gateway:1
          name: drain
          ports:
          - containerPort: 15990
            name: assay-drain
            protocol: TCP
          resources:
            limits:
              memory: 64Mi
            requests:
              cpu: 5m
              memory: 16Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
        enableServiceLinks: false
        runtimeClassName: nvidia
        securityContext:
          fsGroup: 65532
          fsGroupChangePolicy: OnRootMismatch
        shareProcessNamespace: true
        terminationGracePeriodSeconds: 130
        tolerations:
        - effect: NoSchedule
          key: nvidia.com/gpu
          operator: Exists
        volumes:
        - name: cache
          persistentVolumeClaim:
            claimName: qwen-cache
        - emptyDir:
            medium: Memory
          name: shm
  status: {}
- apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata:
    labels:
      app.kubernetes.io/component: backend
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/managed-by: assay-operator
    name: qwen
    namespace: ai
  spec:
    advanced:
      horizontalPodAutoscalerConfig:
        behavior:
          scaleDown:
            stabilizationWindowSeconds: 300
      scalingModifiers: {}
    cooldownPeriod: 300
    maxReplicaCount: 1
    minReplicaCount: 0
    pollingInterval: 1
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: qwen
    triggers:
    - metadata:
        scalerAddress: qwen-scaler.ai.svc:9090
      type: external-push
  status: {}
