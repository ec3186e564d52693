"""Protobuf payloads. The registry compiles the schemas, so no `protoc` is needed."""

import base64
from collections.abc import Callable, Iterable, Iterator

from google.protobuf import (
    any_pb2,
    descriptor_pb2,
    duration_pb2,
    empty_pb2,
    field_mask_pb2,
    struct_pb2,
    timestamp_pb2,
    wrappers_pb2,
)
from google.protobuf.descriptor_pb2 import DescriptorProto, FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.json_format import MessageToDict
from google.protobuf.message_factory import GetMessageClass

from tdtstream.sources.registry.client import Schema

#: Schemas import these with no reference to say where they are.
_WELL_KNOWN = (
    *(any_pb2, descriptor_pb2, duration_pb2, empty_pb2),
    *(field_mask_pb2, struct_pb2, timestamp_pb2, wrappers_pb2),
)
#: Confluent's registry has these built in too, and does not serve them.
_BUILT_IN_TYPES = ("confluent.type.", "google.type.")


def make_reader(schemas: list[tuple[str, Schema]]) -> Callable[[bytes], object]:
    pool = DescriptorPool()
    known = {name for name, _ in schemas}
    for module in _WELL_KNOWN:
        if module.DESCRIPTOR.name not in known:
            known.add(module.DESCRIPTOR.name)
            pool.AddSerializedFile(module.DESCRIPTOR.serialized_pb)
    for name, schema in schemas:
        file = FileDescriptorProto.FromString(base64.b64decode(schema.schema, validate=True))
        file.name = name
        if not known.issuperset(file.dependency):
            file.dependency[:] = [each for each in file.dependency if each in known]
            _leave_built_in_types_unread(file.message_type)
        pool.Add(file)

    def read(payload: bytes) -> object:
        data = iter(payload)
        # The path to the message's type within the file. An empty one stands for the first.
        path = [_read_number(data) for _ in range(_read_number(data))] or [0]
        names, types = [file.package] if file.package else [], file.message_type
        for index in path:
            names.append(types[index].name)
            types = types[index].nested_type
        message = GetMessageClass(pool.FindMessageTypeByName(".".join(names)))
        return MessageToDict(
            message.FromString(bytes(data)), preserving_proto_field_name=True, descriptor_pool=pool
        )

    return read


def _leave_built_in_types_unread(messages: Iterable[DescriptorProto]) -> None:
    for message in messages:
        _leave_built_in_types_unread(message.nested_type)
        for field in message.field:
            if field.type_name.lstrip(".").startswith(_BUILT_IN_TYPES):
                field.ClearField("type_name")
                field.type = field.TYPE_BYTES


def _read_number(data: Iterator[int]) -> int:
    """A zigzag varint. None here is negative."""
    number = 0
    for shift, byte in zip(range(0, 35, 7), data, strict=False):
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            return number >> 1
    raise ValueError("the message's index is cut short")
