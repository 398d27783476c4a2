apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  replicas: ${scaling.min}
  selector:
    matchLabels:
      app.kubernetes.io/name: ${name}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: ${name}
      annotations: ${podAnnotations}
    spec:
      $merge: ${pod}
      containers:
        - $merge: ${engine}
          name: engine
          # The drain hook. The add-on does not drain, and an engine cuts its streams when it is told to stop.
          lifecycle:
            preStop:
              sleep:
                seconds: ${scaling.drainSeconds}
