# One works and one stands by. The state is in Kafka; a StatefulSet only gives each an address.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tdtstream-detector
spec:
  replicas: 2
  serviceName: tdtstream-detector
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/component: detector}
  template:
    metadata:
      labels: {app.kubernetes.io/component: detector}
    spec:
      containers:
        - name: tdtstream
          image: tdtstream
          args: [run, --role, detector, --config, /etc/tdtstream/config.yaml]
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 6Gi}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/component: detector}
---
apiVersion: v1
kind: Service
metadata:
  name: tdtstream-detector
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: detector}
  ports:
    - {name: http, port: 8080}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tdtstream-detector
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: detector}
