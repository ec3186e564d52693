"""The reference pages of events and topic records, from their types and field comments."""

import inspect
import json
import re
import sys
from collections.abc import Sequence
from typing import Any, get_args

import msgspec

from tdtstream.records import events, topics
from tools.markdown import page, table

INTRODUCTION = """\
# Events

Every field of every event. [Consuming events](consuming.md) explains how they fit together, and
[events.schema.json](events.schema.json) is their JSON Schema. A field marked optional is left out
when it has no value. Later releases may add fields and types, so ignore those that you do not know.

## On every event

`type` is one of the headings below."""

RECORDS_INTRODUCTION = """\
# Topic records

Every field of the records in `NAME.topics`, which `replay --topics` also writes.
[Consuming](consuming.md#how-things-stand) shows how to read them. Later releases may add fields and
types, so ignore those that you do not know.

## On every record

`type` is one of the headings below."""

_COMMENTED_FIELD = re.compile(r"^    #: (.+)\n    (\w+):", re.MULTILINE)


def events_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(schema | msgspec.json.schema(events.AnyEvent), indent=1) + "\n"


def events_page() -> str:
    return _page(INTRODUCTION, get_args(events.AnyEvent), events.Event.__struct_fields__)


def records_page() -> str:
    return _page(RECORDS_INTRODUCTION, get_args(topics.AnyRecord), topics.Record.__struct_fields__)


def _page(introduction: str, kinds: Sequence[Any], common: Sequence[str]) -> str:
    blocks = [introduction, _fields(kinds[0], common)]
    for kind in kinds:
        own = [name for name in kind.__struct_fields__ if name not in common]
        blocks += [f"## {kind.__struct_config__.tag}", inspect.getdoc(kind) or ""]
        blocks += [_fields(kind, own)] if own else []
    return page(*blocks)


def _fields(kind: type, names: Sequence[str]) -> str:
    schema = msgspec.json.schema(kind)["$defs"][kind.__name__]
    # A field is commented where it first appears, and again wherever it means something else.
    bases = [base for base in reversed(kind.__mro__) if base.__module__ == kind.__module__]
    meanings: dict[str, str] = {}
    module = sys.modules[kind.__module__]
    for source in (inspect.getsource(module), *map(inspect.getsource, bases)):
        meanings |= {name: meaning for meaning, name in reversed(_COMMENTED_FIELD.findall(source))}
    rows = [
        (
            f"`{name}`",
            _kind(schema["properties"][name], name in schema["required"]),
            meanings[name].replace("``", "`"),
        )
        for name in names
    ]
    return table(("Field", "Type", "Meaning"), rows)


def _kind(schema: dict[str, Any], required: bool) -> str:
    first, *null = schema.get("anyOf", [schema])
    if "enum" in first:
        return ", ".join(f"`{choice}`" for choice in first["enum"])
    return str(first["type"]) + (", optional" if not required else " or null" if null else "")
