metadata:
  name: nvidia-a10-sglang
spec:
  family: sglang
  container:
    image: docker.io/lmsysorg/sglang:v0.5.23-runtime
    command: [python3, -m, sglang.launch_server]
    args:
      - --model-path={{.Model.Path}}
      - --revision={{.Model.Revision}}
      - --served-model-name={{.Service.Name}}
      - --host=0.0.0.0
      - --port=30000
      - --context-length=8192
      - --enable-metrics
    port: {name: http, containerPort: 30000}
  health:
    # /health would generate a token for each probe, and take a second.
    readiness:
      httpGet: {path: /ready, port: http}
      periodSeconds: 2
      timeoutSeconds: 5
