"""What all the roles share: names, Kafka topics, health and lag."""
