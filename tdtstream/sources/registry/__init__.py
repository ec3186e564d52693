"""Avro and Protobuf behind a Schema Registry. Each record becomes JSON, for the one parser."""

from tdtstream.sources.registry.client import RegistryError
from tdtstream.sources.registry.decoder import RegistryDecoder

__all__ = ["RegistryDecoder", "RegistryError"]
