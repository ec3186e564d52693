# The base, with analysers that scale on lag. Needs KEDA and Prometheus in the cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../base, scaler.yaml]
