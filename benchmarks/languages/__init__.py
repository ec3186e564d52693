"""The encoder, and topics across languages."""
