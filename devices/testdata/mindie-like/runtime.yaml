spec:
  family: mindie
  container:
    image: registry.example/mindie:1
    args:
      - --model={{.Model.Path}}
      - --revision={{.Model.Revision}}
      - --served-model-name={{.Service.Name}}
    env: [{name: MIES_SERVICE_MONITOR_MODE, value: "1"}]
    port: {containerPort: 1025}
