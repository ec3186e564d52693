global:
  scrape_interval: 15s
  evaluation_interval: 1m

rule_files: [alerts.yml]

scrape_configs:
  # One job for each deployment, holding all of its processes.
  - job_name: tdtstream
    static_configs:
      - targets: ["tdtstream:8080"]
