apiVersion: apps/v1
kind: Deployment
{{ include "assay.metadata" (list $ "assay-operator") }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      {{- include "assay.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "assay.labels" . | nindent 8 }}
    spec:
      serviceAccountName: assay-operator
      enableServiceLinks: false
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ . | quote }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "assay.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: {{ .Values.operator.image | quote }}
          args:
            - --namespace={{ .Release.Namespace }}
            - --operator-image={{ .Values.operator.image }}
            - --gateway-image={{ .Values.gateway.image }}
            - --leader-elect
            - --metrics-address=:8080
            - --health-address=:8081
            {{- if not (include "assay.shares" .) }}
            - --sharing=false
            {{- end }}
            {{- with .Values.sharing }}
            {{- with .holdTime }}
            - --hold-time={{ . }}
            {{- end }}
            {{- range .namespaceGroups }}
            - --share-devices={{ join "," . }}
            {{- end }}
            {{- with .timeSlice }}
            - --time-slice={{ . }}
            {{- end }}
            {{- end }}
            {{- if .Values.webhook.enabled }}
            - --webhook-address=:{{ .Values.webhook.port }}
            {{- with .Values.webhook.managementNamespace }}
            - --management-namespace={{ . }}
            {{- end }}
            {{- with .Values.webhook.profileNamespaces }}
            - --profile-namespaces={{ join "," . }}
            {{- end }}
            {{- with .Values.webhook.kserveNamespace }}
            - --kserve-namespace={{ . }}
            {{- end }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
            {{- if .Values.webhook.enabled }}
            - {name: webhook, containerPort: {{ .Values.webhook.port }}}
            {{- end }}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 5
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 10
            timeoutSeconds: 3
            failureThreshold: 6
          {{- if .Values.webhook.enabled }}
          # Lets the webhook's Service drop this pod before it stops listening.
          lifecycle:
            preStop:
              sleep: {seconds: 2}
          {{- end }}
          resources: {{- toYaml .Values.operator.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "assay.metadata" (list $ "assay-operator") }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "assay.selector" . | nindent 6 }}
{{- end }}
---
apiVersion: v1
kind: Service
{{ include "assay.metadata" (list $ "assay-operator") }}
spec:
  selector:
    {{- include "assay.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
