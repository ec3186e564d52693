# Each pod rebuilds its read model in /tmp, from the events that Kafka still holds.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tdtstream-viewer
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/component: viewer}
  template:
    metadata:
      labels: {app.kubernetes.io/component: viewer}
    spec:
      containers:
        - name: tdtstream
          image: tdtstream
          args: [run, --role, viewer, --config, /etc/tdtstream/config.yaml]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: tdtstream-viewer
spec:
  selector: {app.kubernetes.io/component: viewer}
  ports:
    - {name: http, port: 8080}
