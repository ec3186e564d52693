apiVersion: apps/v1
kind: Deployment
metadata:
  name: tdtstream-analyser
spec:
  # No `replicas`, so that applying this again does not undo scaling.
  selector:
    matchLabels: {app.kubernetes.io/component: analyser}
  template:
    metadata:
      labels: {app.kubernetes.io/component: analyser}
    spec:
      containers:
        - name: tdtstream
          image: tdtstream
          args: [run, --role, analyser, --config, /etc/tdtstream/config.yaml]
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 2Gi}
