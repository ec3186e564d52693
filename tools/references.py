"""Writes the reference pages in docs/ from the code: ``make references``."""

import ast
import inspect
import json
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from prometheus_client.metrics import MetricWrapperBase
from pydantic import BaseModel

from tdtstream.metrics import Metrics
from tdtstream.settings import Settings
from tools.event_reference import events_page, events_schema, records_page
from tools.markdown import page, table

DOCS = Path(__file__).parents[1] / "docs"

SETTINGS_INTRODUCTION = """\
# Settings

Each of these overrides the one before: the defaults, the YAML file given by `--config`, the
environment, and flags. An unknown key is an error. A relative path starts from the working
directory, not from the YAML file.

In the environment, `kafka.input_topic` is `TDTSTREAM_KAFKA__INPUT_TOPIC`, and lists and maps are
written as JSON. A secret can also be read from the file that its variable names with `_FILE` added,
as in `TDTSTREAM_HTTP__READ_TOKEN_FILE`."""

METRICS_INTRODUCTION = """\
# Metrics

`run` and `demo` serve these at `/metrics`, beside the usual `process_*` series. A `stage` is
usually `analyser`, `detector` or `viewer`. No label holds an id, a source or a stream's name. Each
process reports the whole deployment's lag, so take its `max` over processes, not its `sum`.

The dashboard and the alerts that use them are described in [Operating](operating.md)."""

_KINDS = {"file-path": "file", "password": "secret", "uri": "URL", "zoneinfo": "time zone"}
_TYPES = {"string": "text", "array": "list", "object": "map"}


def settings_page() -> str:
    return page(SETTINGS_INTRODUCTION, *_setting_tables(Settings(), ""))


def metrics_page() -> str:
    series = [each for each in vars(Metrics()).values() if isinstance(each, MetricWrapperBase)]
    rows = []
    for each in series:
        (family,) = each.describe()
        name = f"{family.name}_total" if family.type == "counter" else family.name
        labels = ", ".join(f"`{label}`" for label in each._labelnames)
        rows.append((f"`{name}`", family.type, labels, family.documentation))
    return page(METRICS_INTRODUCTION, table(("Metric", "Type", "Labels", "Meaning"), rows))


#: Each file under docs/, and what writes it.
PAGES: dict[str, Callable[[], str]] = {
    "settings.md": settings_page,
    "metrics.md": metrics_page,
    "events.md": events_page,
    "records.md": records_page,
    "events.schema.json": events_schema,
}


def _setting_tables(section: BaseModel, prefix: str) -> Iterator[str]:
    meanings = _docstrings(type(section))
    schemas = type(section).model_json_schema()["properties"]
    inner = {name: value for name, value in section if isinstance(value, BaseModel)}
    rows = []
    for name, default in section.model_dump(mode="json", exclude=set(inner)).items():
        if not (meaning := meanings.get(name)):
            raise ValueError(f"the setting {prefix}{name} has no docstring")
        rows.append((f"`{prefix}{name}`", _kind(schemas[name]), _default(default), meaning))
    yield table(("Setting", "Takes", "Default", "Meaning"), rows)
    for name, value in inner.items():
        yield f"## {prefix}{name}"
        yield from _setting_tables(value, f"{prefix}{name}.")


def _docstrings(model: type[BaseModel]) -> dict[str, str]:
    """The string under each field, by the field's name."""
    found = {}
    [definition] = ast.parse(inspect.getsource(model)).body
    for pair in pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found[name] = inspect.cleandoc(text)
    return found


def _kind(schema: dict[str, Any]) -> str:
    schema = schema.get("anyOf", [schema])[0]  # The other choice is always null.
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    kind = _KINDS.get(schema.get("format", "")) or _TYPES.get(schema["type"], schema["type"])
    signs = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
    return ", ".join(
        [kind, *(f"{sign} {schema[key]}" for key, sign in signs.items() if key in schema)]
    )


def _default(value: object) -> str:
    if value in (None, [], {}):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


if __name__ == "__main__":
    for file, write in PAGES.items():
        (DOCS / file).write_text(write(), encoding="utf-8")
