# Use with `--config config.yaml`. The values shown are the defaults; docs/settings.md has them all.
# The environment wins over this file: TDTSTREAM_KAFKA__BOOTSTRAP_SERVERS=broker:9092

# Prefixes Kafka topics and groups: events go to tdtstream.events.
name: tdtstream

kafka:
  bootstrap_servers: localhost:9092
  input_topic: articles
  # For a managed cluster (docs/clusters.md):
  # security_protocol: SASL_SSL
  # sasl_mechanism: SCRAM-SHA-512
  # sasl_username: tdtstream
  # sasl_password_file: /run/secrets/kafka-password

# For articles of another shape (docs/input.md):
# input:
#   fields:
#     title: headline
#     text: body.html
#   timezone: Asia/Tokyo

detector:
  # How much one topic spans: event, story or saga.
  granularity: story

# Articles are tagged once there is a model, from `tdtstream tagger train`.
# tagger:
#   model: tagger.model

# Metrics, health checks, the API and the dashboard.
http:
  host: 127.0.0.1
  port: 8080
