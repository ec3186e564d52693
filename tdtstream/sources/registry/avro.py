"""Avro payloads."""

import io
import json
from collections.abc import Callable
from typing import Any

import fastavro

from tdtstream.sources.registry.client import Schema


def make_reader(schemas: list[tuple[str, Schema]]) -> Callable[[bytes], object]:
    named: dict[str, Any] = {}
    parsed = [fastavro.parse_schema(json.loads(each.schema), named) for _, each in schemas]

    def read(payload: bytes) -> object:
        stream = io.BytesIO(payload)
        try:
            value = fastavro.schemaless_reader(stream, parsed[-1], None)
        except EOFError:
            raise ValueError("the record is cut short") from None
        if stream.read(1):
            raise ValueError("bytes are left over")
        return value

    return read
