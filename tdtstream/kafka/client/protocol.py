"""The requests of Kafka's protocol that aiokafka lacks, has only in older versions, or misreads."""

from typing import Any

from aiokafka.protocol.admin import DescribeGroupsRequest_v3, DescribeGroupsResponse_v3
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.metadata import MetadataRequest_v4
from aiokafka.protocol.types import (
    Array,
    Boolean,
    CompactArray,
    CompactString,
    Int16,
    Int32,
    Int64,
    Schema,
    String,
)

#: A Kafka topic's id is 16 bytes. These stand for none.
NO_ID = (0, 0)

_TEXT = CompactString("utf-8")
_OLD_TEXT = String("utf-8")
_ID = Schema(("high", Int64), ("low", Int64))
_NUMBERS = CompactArray(Int32)


def _fields(**fields: Any) -> Schema:
    """A structure in the newer, "flexible" encoding."""
    return Schema(*fields.items(), tagged_fields=())


def _list(**fields: Any) -> CompactArray:
    return CompactArray(_fields(**fields))


def _old_fields(**fields: Any) -> Schema:
    return Schema(*fields.items())


def _old_list(**fields: Any) -> Array:
    return Array(_old_fields(**fields))


def _version(key: int, number: int, request: Schema, response: Schema) -> Any:
    api = {"API_KEY": key, "API_VERSION": number}
    reply = type(f"Response{key}v{number}", (Response,), api | {"SCHEMA": response})
    parts = api | {"SCHEMA": request, "RESPONSE_TYPE": reply}
    return type(f"Request{key}v{number}", (RequestStruct,), parts)


def _request(name: str, version: Any) -> Any:
    """A request of one version, which is made from the values of that version's fields."""

    class OneVersion(Request[version]):  # type: ignore[misc]
        API_KEY = version.API_KEY

        def __init__(self, *values: object) -> None:
            self._values = values

        def build(self, request_struct_class: Any) -> Any:
            return request_struct_class(*self._values)

    OneVersion.__name__ = name
    return OneVersion


DescribeTransactionsRequest = _request(
    "DescribeTransactions",
    _version(
        65,
        0,
        _fields(transactional_ids=CompactArray(_TEXT)),
        _fields(
            throttle_time_ms=Int32,
            transactions=_list(
                error_code=Int16,
                transactional_id=_TEXT,
                state=_TEXT,
                timeout_ms=Int32,
                start_time_ms=Int64,
                producer_id=Int64,
                producer_epoch=Int16,
                topics=_list(topic=_TEXT, partitions=_NUMBERS),
            ),
        ),
    ),
)

DescribeProducersRequest = _request(
    "DescribeProducers",
    _version(
        61,
        0,
        _fields(topics=_list(topic=_TEXT, partitions=_NUMBERS)),
        _fields(
            throttle_time_ms=Int32,
            topics=_list(
                topic=_TEXT,
                partitions=_list(
                    partition=Int32,
                    error_code=Int16,
                    error_message=_TEXT,
                    producers=_list(
                        producer_id=Int64,
                        producer_epoch=Int32,
                        last_sequence=Int32,
                        last_timestamp=Int64,
                        coordinator_epoch=Int32,
                        open_since_offset=Int64,
                    ),
                ),
            ),
        ),
    ),
)

#: With `require_stable`, an offset that still waits for its transaction's marker is an error.
StableOffsetFetchRequest = _request(
    "OffsetFetch",
    _version(
        9,
        7,
        _fields(
            group=_TEXT, topics=_list(topic=_TEXT, partitions=_NUMBERS), require_stable=Boolean
        ),
        _fields(
            throttle_time_ms=Int32,
            topics=_list(
                topic=_TEXT,
                partitions=_list(
                    partition=Int32,
                    offset=Int64,
                    leader_epoch=Int32,
                    metadata=_TEXT,
                    error_code=Int16,
                ),
            ),
            error_code=Int16,
        ),
    ),
)

#: The oldest version of Metadata that tells what the client may do with each Kafka topic.
TopicRightsRequest = _request(
    "Metadata",
    _version(
        3,
        8,
        _old_fields(
            topics=Array(_OLD_TEXT), create=Boolean, cluster_rights=Boolean, topic_rights=Boolean
        ),
        _old_fields(
            throttle_time_ms=Int32,
            brokers=_old_list(node_id=Int32, host=_OLD_TEXT, port=Int32, rack=_OLD_TEXT),
            cluster_id=_OLD_TEXT,
            controller_id=Int32,
            topics=_old_list(
                error_code=Int16,
                topic=_OLD_TEXT,
                is_internal=Boolean,
                partitions=_old_list(
                    error_code=Int16,
                    partition=Int32,
                    leader=Int32,
                    leader_epoch=Int32,
                    replicas=Array(Int32),
                    isr=Array(Int32),
                    offline_replicas=Array(Int32),
                ),
                rights=Int32,
            ),
            cluster_rights=Int32,
        ),
    ),
)

GroupRightsRequest = _request(
    "DescribeGroups",
    _version(15, 3, DescribeGroupsRequest_v3.SCHEMA, DescribeGroupsResponse_v3.SCHEMA),
)

_MetadataWithIds = _version(
    3,
    10,
    _fields(
        topics=_list(topic_id=_ID, topic=_TEXT),
        create=Boolean,
        cluster_rights=Boolean,
        topic_rights=Boolean,
    ),
    _fields(
        throttle_time_ms=Int32,
        brokers=_list(node_id=Int32, host=_TEXT, port=Int32, rack=_TEXT),
        cluster_id=_TEXT,
        controller_id=Int32,
        topics=_list(
            error_code=Int16,
            topic=_TEXT,
            topic_id=_ID,
            is_internal=Boolean,
            partitions=_list(
                error_code=Int16,
                partition=Int32,
                leader=Int32,
                leader_epoch=Int32,
                replicas=_NUMBERS,
                isr=_NUMBERS,
                offline_replicas=_NUMBERS,
            ),
            rights=Int32,
        ),
        cluster_rights=Int32,
    ),
)


class LocateTopicRequest(Request[MetadataRequest_v4 | _MetadataWithIds]):  # type: ignore[misc]
    """Metadata that creates nothing, and has the Kafka topic's id where the broker keeps one."""

    API_KEY = 3

    def __init__(self, topic: str) -> None:
        self._topic = topic

    def build(self, request_struct_class: Any) -> Any:
        if request_struct_class is _MetadataWithIds:
            return request_struct_class([(NO_ID, self._topic)], False, False, False)
        return request_struct_class([self._topic], False)
