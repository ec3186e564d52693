apiVersion: 1
providers:
  - name: tdtstream
    type: file
    options:
      path: /etc/dashboards
