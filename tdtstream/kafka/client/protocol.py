"""Kafka's DescribeTransactions request, which aiokafka lacks."""

from typing import Any

from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.types import CompactArray, CompactString, Int16, Int32, Int64, Schema

_API_KEY = 65
_TEXT = CompactString("utf-8")


class _Response(Response):  # type: ignore[misc]
    API_KEY, API_VERSION = _API_KEY, 0
    SCHEMA = Schema(
        ("throttle_time_ms", Int32),
        (
            "transactions",
            CompactArray(
                ("error_code", Int16),
                ("transactional_id", _TEXT),
                ("state", _TEXT),
                ("timeout_ms", Int32),
                ("start_time_ms", Int64),
                ("producer_id", Int64),
                ("producer_epoch", Int16),
                (
                    "topics",
                    CompactArray(
                        ("topic", _TEXT), ("partitions", CompactArray(Int32)), tagged_fields=()
                    ),
                ),
                tagged_fields=(),
            ),
        ),
        tagged_fields=(),
    )


class _Request(RequestStruct):  # type: ignore[misc]
    API_KEY, API_VERSION = _API_KEY, 0
    RESPONSE_TYPE = _Response
    SCHEMA = Schema(("transactional_ids", CompactArray(_TEXT)), tagged_fields=())


class DescribeTransactionRequest(Request[_Request]):  # type: ignore[misc]
    API_KEY = _API_KEY

    def __init__(self, transactional_id: str) -> None:
        self._transactional_id = transactional_id

    def build(self, request_struct_class: Any) -> Any:
        return request_struct_class([self._transactional_id])
