"""How the daemon reaches Kafka."""

from tdtstream.settings.section import Section


class KafkaSettings(Section):
    bootstrap_servers: str = "localhost:9092"
    """Brokers to start from, as `host:port`, with commas between them."""
