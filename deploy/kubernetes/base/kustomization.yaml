apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [analyser.yaml, detector.yaml, viewer.yaml]

labels:
  - pairs: {app.kubernetes.io/name: tdtstream}
    includeSelectors: true

images:
  - {name: tdtstream, newTag: 0.2.0}

# Its name carries a hash of its content, so a change restarts the pods.
configMapGenerator:
  - name: tdtstream
    files: [config.yaml]

patches:
  - path: pod.yaml
    target: {kind: Deployment|StatefulSet}
