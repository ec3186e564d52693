"""Where records come from when there is no Kafka: files and news feeds."""
