apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: tdtstream-analyser
spec:
  scaleTargetRef: {name: tdtstream-analyser}
  minReplicaCount: 1
  # Set this to the input's partitions. Further analysers would have nothing to read.
  maxReplicaCount: 6
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.monitoring:9090
        query: sum(max by (partition) (tdtstream_lag_records{job="tdtstream", stage="analyser"}))
        # Otherwise a query that finds nothing, as under another job's name, counts as no lag.
        ignoreNullValues: "false"
        # Records waiting for each analyser.
        threshold: "10000"
