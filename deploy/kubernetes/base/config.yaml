kafka:
  bootstrap_servers: kafka:9092
input:
  # As many as the cores that an analyser requests.
  workers: 2
viewer:
  # For dry runs, which only a detector or its standby can answer.
  detectors:
    - http://tdtstream-detector-0.tdtstream-detector:8080
    - http://tdtstream-detector-1.tdtstream-detector:8080
