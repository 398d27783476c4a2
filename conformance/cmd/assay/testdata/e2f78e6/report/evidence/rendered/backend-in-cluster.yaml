metadata:
  annotations:
    serving.noctaya.io/rendered: b898d91bd7fdc718
  creationTimestamp: "2026-12-26T10:05:39Z"
  generation: 1
  labels:
    app.kubernetes.io/component: backend
    app.kubernetes.io/instance: model
    app.kubernetes.io/managed-by: assay-operator
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:serving.noctaya.io/rendered: {}
        f:labels:
          .: {}
          f:app.kubernetes.io/component: {}
          f:app.kubernetes.io/instance: {}
          f:app.kubernetes.io/managed-by: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"6e73529b-defa-4135-8e82-3b5350bdbda5"}: {}
      f:spec:
        f:progressDeadlineSeconds: {}
        f:replicas: {}
        f:revisionHistoryLimit: {}
        f:selector: {}
        f:strategy:
          f:rollingUpdate:
            .: {}
            f:maxSurge: {}
            f:maxUnavailable: {}
          f:type: {}
        f:template:
          f:metadata:
            f:annotations:
              .: {}
              f:kubectl.kubernetes.io/default-container: {}
            f:labels:
              .: {}
              f:app.kubernetes.io/component: {}
              f:app.kubernetes.io/instance: {}
              f:app.kubernetes.io/managed-by: {}
              f:serving.noctaya.io/llmservice: {}
              f:serving.noctaya.io/runtime: {}
          f:spec:
            f:affinity:
              .: {}
              f:podAffinity:
                .: {}
                f:preferredDuringSchedulingIgnoredDuringExecution: {}
            f:automountServiceAccountToken: {}
            f:containers:
              k:{"name":"drain"}:
                .: {}
                f:args: {}
                f:image: {}
                f:imagePullPolicy: {}
                f:name: {}
                f:ports:
                  .: {}
                  k:{"containerPort":15990,"protocol":"TCP"}:
                    .: {}
                    f:containerPort: {}
                    f:name: {}
                    f:protocol: {}
                f:resources:
                  .: {}
                  f:limits:
                    .: {}
                    f:memory: {}
                  f:requests:
                    .: {}
                    f:cpu: {}
                    f:memory: {}
                f:securityContext:
                  .: {}
                  f:allowPrivilegeEscalation: {}
                  f:capabilities:
                    .: {}
                    f:drop: {}
                  f:readOnlyRootFilesystem: {}
                  f:runAsNonRoot: {}
                  f:runAsUser: {}
                  f:seccompProfile:
                    .: {}
                    f:type: {}
                f:terminationMessagePath: {}
                f:terminationMessagePolicy: {}
              k:{"name":"serving"}:
                .: {}
                f:args: {}
                f:env:
                  .: {}
                  k:{"name":"HF_HOME"}:
                    .: {}
                    f:name: {}
                    f:value: {}
                  k:{"name":"MODELSCOPE_CACHE"}:
                    .: {}
                    f:name: {}
                    f:value: {}
                  k:{"name":"STUB_ANSWERS"}:
                    .: {}
                    f:name: {}
                    f:value: {}
                  k:{"name":"STUB_STARTUP_DELAY"}:
                    .: {}
                    f:name: {}
                    f:value: {}
                  k:{"name":"STUB_TOKEN_COUNT"}:
                    .: {}
                    f:name: {}
                    f:value: {}
                  k:{"name":"STUB_TOKEN_DELAY"}:
                    .: {}
                    f:name: {}
                    f:value: {}
                  k:{"name":"VLLM_USE_MODELSCOPE"}:
                    .: {}
                    f:name: {}
                    f:value: {}
                f:image: {}
                f:imagePullPolicy: {}
                f:lifecycle:
                  .: {}
                  f:preStop:
                    .: {}
                    f:httpGet:
                      .: {}
                      f:path: {}
                      f:port: {}
                      f:scheme: {}
                f:livenessProbe:
                  .: {}
                  f:failureThreshold: {}
                  f:httpGet:
                    .: {}
                    f:path: {}
                    f:port: {}
                    f:scheme: {}
                  f:periodSeconds: {}
                  f:successThreshold: {}
                  f:timeoutSeconds: {}
                f:name: {}
                f:ports:
                  .: {}
                  k:{"containerPort":8000,"protocol":"TCP"}:
                    .: {}
                    f:containerPort: {}
                    f:name: {}
                    f:protocol: {}
                f:readinessProbe:
                  .: {}
                  f:failureThreshold: {}
                  f:httpGet:
                    .: {}
                    f:path: {}
                    f:port: {}
                    f:scheme: {}
                  f:periodSeconds: {}
                  f:successThreshold: {}
                  f:timeoutSeconds: {}
                f:resources:
                  .: {}
                  f:limits:
                    .: {}
                    f:huawei.com/Ascend910: {}
                    f:memory: {}
                  f:requests:
                    .: {}
                    f:cpu: {}
                    f:huawei.com/Ascend910: {}
                    f:memory: {}
                f:startupProbe:
                  .: {}
                  f:failureThreshold: {}
                  f:httpGet:
                    .: {}
                    f:path: {}
                    f:port: {}
                    f:scheme: {}
                  f:periodSeconds: {}
                  f:successThreshold: {}
                  f:timeoutSeconds: {}
                f:terminationMessagePath: {}
                f:terminationMessagePolicy: {}
                f:volumeMounts:
                  .: {}
                  k:{"mountPath":"/cache"}:
                    .: {}
                    f:mountPath: {}
                    f:name: {}
                  k:{"mountPath":"/dev/shm"}:
                    .: {}
                    f:mountPath: {}
                    f:name: {}
                  k:{"mountPath":"/etc/ascend_install.info"}:
                    .: {}
                    f:mountPath: {}
                    f:name: {}
                    f:readOnly: {}
                  k:{"mountPath":"/usr/local/Ascend/driver"}:
                    .: {}
                    f:mountPath: {}
                    f:name: {}
                    f:readOnly: {}
                  k:{"mountPath":"/usr/local/bin/npu-smi"}:
                    .: {}
                    f:mountPath: {}
                    f:name: {}
                    f:readOnly: {}
                  k:{"mountPath":"/usr/local/dcmi"}:
                    .: {}
                    f:mountPath: {}
                    f:name: {}
                    f:readOnly: {}
            f:dnsPolicy: {}
            f:enableServiceLinks: {}
            f:nodeSelector: {}
            f:restartPolicy: {}
            f:schedulerName: {}
            f:schedulingGates:
              .: {}
              k:{"name":"serving.noctaya.io/weights"}:
                .: {}
                f:name: {}
            f:securityContext:
              .: {}
              f:fsGroup: {}
              f:fsGroupChangePolicy: {}
            f:terminationGracePeriodSeconds: {}
            f:tolerations: {}
            f:volumes:
              .: {}
              k:{"name":"cache"}:
                .: {}
                f:name: {}
                f:persistentVolumeClaim:
                  .: {}
                  f:claimName: {}
              k:{"name":"host-0"}:
                .: {}
                f:hostPath:
                  .: {}
                  f:path: {}
                  f:type: {}
                f:name: {}
              k:{"name":"host-1"}:
                .: {}
                f:hostPath:
                  .: {}
                  f:path: {}
                  f:type: {}
                f:name: {}
              k:{"name":"host-2"}:
                .: {}
                f:hostPath:
                  .: {}
                  f:path: {}
                  f:type: {}
                f:name: {}
              k:{"name":"host-3"}:
                .: {}
                f:hostPath:
                  .: {}
                  f:path: {}
                  f:type: {}
                f:name: {}
              k:{"name":"shm"}:
                .: {}
                f:emptyDir:
                  .: {}
                  f:medium: {}
                f:name: {}
    manager: assay-operator
    operation: Update
    time: "2026-12-26T10:05:39Z"
  name: model
  namespace: assay-4uahgss6
  ownerReferences:
  - apiVersion: serving.noctaya.io/v1alpha1
    blockOwnerDeletion: false
    controller: true
    kind: LLMService
    name: model
    uid: 6e73529b-defa-4135-8e82-3b5350bdbda5
  resourceVersion: "460"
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
      schedulingGates:
      - name: serving.noctaya.io/weights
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
status: {}
