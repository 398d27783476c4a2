apiVersion: apps/v1
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "2"
      serving.noctaya.io/rendered: 19fece88e8eff195
    creationTimestamp: "2026-12-26T10:05:39Z"
    generation: 10
    labels:
      app.kubernetes.io/component: backend
      app.kubernetes.io/instance: model
      app.kubernetes.io/managed-by: assay-operator
    name: model
    namespace: assay-4uahgss6
    ownerReferences:
    - apiVersion: serving.noctaya.io/v1alpha1
      blockOwnerDeletion: false
      controller: true
      kind: LLMService
      name: model
      uid: 6e73529b-defa-4135-8e82-3b5350bdbda5
    resourceVersion: "1334"
    uid: 142abaf7-f2ab-40d1-b648-72828911e211
  spec:
    progressDeadlineSeconds: 5440
    replicas: 0
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app.kubernetes.io/component: backend
        serving.noctaya.io/llmservice: model
    strategy:
      rollingUpdate:
        maxSurge: 0
        maxUnavailable: 1
      type: RollingUpdate
    template:
      metadata:
        annotations:
          kubectl.kubernetes.io/default-container: serving
        labels:
          app.kubernetes.io/component: backend
          app.kubernetes.io/instance: model
          app.kubernetes.io/managed-by: assay-operator
          serving.noctaya.io/llmservice: model
          serving.noctaya.io/runtime: assay-4uahgss6-model
      spec:
        affinity:
          podAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/component: backend
                    serving.noctaya.io/llmservice: model
                topologyKey: kubernetes.io/hostname
              weight: 100
        automountServiceAccountToken: false
        containers:
        - args:
          - vllm
          - serve
          - Qwen/Qwen2.5-0.5B-Instruct
          - --served-model-name=model
          - --port=8000
          - --max-model-len=4096
          env:
          - name: HF_HOME
            value: /cache/huggingface
          - name: MODELSCOPE_CACHE
            value: /cache/modelscope
          - name: VLLM_USE_MODELSCOPE
            value: "true"
          - name: STUB_STARTUP_DELAY
            value: 1s
          - name: STUB_TOKEN_DELAY
            value: 20ms
          - name: STUB_TOKEN_COUNT
            value: "16"
          - name: STUB_ANSWERS
            value: '{"What is the capital of France? Answer in one word.":"Paris is
              the simulated answer."}'
          image: localhost:5000/assay/stub:lab@sha256:42e51677a4f248d14f867333d74ee4268fb9a4a5bc644dd24895590d4a8b5fce
          imagePullPolicy: IfNotPresent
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
              scheme: HTTP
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
              scheme: HTTP
            periodSeconds: 2
            successThreshold: 1
            timeoutSeconds: 5
          resources:
            limits:
              huawei.com/Ascend910: "1"
              memory: 128Mi
            requests:
              cpu: 20m
              huawei.com/Ascend910: "1"
              memory: 128Mi
          startupProbe:
            failureThreshold: 3600
            httpGet:
              path: /health
              port: http
              scheme: HTTP
            periodSeconds: 1
            successThreshold: 1
            timeoutSeconds: 5
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /cache
            name: cache
          - mountPath: /dev/shm
            name: shm
          - mountPath: /usr/local/Ascend/driver
            name: host-0
            readOnly: true
          - mountPath: /usr/local/dcmi
            name: host-1
            readOnly: true
          - mountPath: /usr/local/bin/npu-smi
            name: host-2
            readOnly: true
          - mountPath: /etc/ascend_install.info
            name: host-3
            readOnly: true
        - args:
          - drain
          - --timeout=30s
          image: localhost:5000/assay/gateway:lab@sha256:0e9bfea13567559a2e900bfa35df4793442b3ac1764d89f33f557faa44ffcfa4
          imagePullPolicy: IfNotPresent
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
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        enableServiceLinks: false
        nodeSelector:
          accelerator: huawei-Ascend910
          assay.dev/simulated: "true"
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext:
          fsGroup: 65532
          fsGroupChangePolicy: OnRootMismatch
        terminationGracePeriodSeconds: 40
        tolerations:
        - key: huawei.com/Ascend910
          operator: Exists
        volumes:
        - name: cache
          persistentVolumeClaim:
            claimName: model-cache
        - emptyDir:
            medium: Memory
          name: shm
        - hostPath:
            path: /usr/local/Ascend/driver
            type: ""
          name: host-0
        - hostPath:
            path: /usr/local/dcmi
            type: ""
          name: host-1
        - hostPath:
            path: /usr/local/bin/npu-smi
            type: ""
          name: host-2
        - hostPath:
            path: /etc/ascend_install.info
            type: ""
          name: host-3
  status:
    conditions:
    - lastTransitionTime: "2026-12-26T10:05:39Z"
      lastUpdateTime: "2026-12-26T10:05:39Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-26T10:05:39Z"
      lastUpdateTime: "2026-12-26T10:05:42Z"
      message: ReplicaSet "model-56b899bfd7" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 10
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      serving.noctaya.io/rendered: 339f7078c8fb4179
    creationTimestamp: "2026-12-26T10:05:39Z"
    generation: 1
    labels:
      app.kubernetes.io/component: gateway
      app.kubernetes.io/instance: model
      app.kubernetes.io/managed-by: assay-operator
    name: model-gateway
    namespace: assay-4uahgss6
    ownerReferences:
    - apiVersion: serving.noctaya.io/v1alpha1
      blockOwnerDeletion: false
      controller: true
      kind: LLMService
      name: model
      uid: 6e73529b-defa-4135-8e82-3b5350bdbda5
    resourceVersion: "507"
    uid: 139e6a3e-1d5a-4072-a258-a080e1dfa18b
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        serving.noctaya.io/gateway: model
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        labels:
          app.kubernetes.io/component: gateway
          app.kubernetes.io/instance: model
          app.kubernetes.io/managed-by: assay-operator
          serving.noctaya.io/gateway: model
      spec:
        automountServiceAccountToken: true
        containers:
        - args:
          - serve
          - --client-service=model
          - --backend-service=model-backend
          - --health-path=/health
          - --max-queue=100
          - --target=2
          - --cold-mode=keepalive
          - --heartbeat-interval=1s
          - --activation-timeout=1m0s
          - --drain-timeout=30s
          - --model=model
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
          image: localhost:5000/assay/gateway:lab@sha256:0e9bfea13567559a2e900bfa35df4793442b3ac1764d89f33f557faa44ffcfa4
          imagePullPolicy: IfNotPresent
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
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: FallbackToLogsOnError
        dnsPolicy: ClusterFirst
        enableServiceLinks: false
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        serviceAccount: model-gateway
        serviceAccountName: model-gateway
        terminationGracePeriodSeconds: 115
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-26T10:05:40Z"
      lastUpdateTime: "2026-12-26T10:05:40Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-26T10:05:39Z"
      lastUpdateTime: "2026-12-26T10:05:40Z"
      message: ReplicaSet "model-gateway-7d55d6cf59" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
kind: DeploymentList
metadata:
  resourceVersion: "1512"
