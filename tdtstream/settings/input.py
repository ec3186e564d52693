"""How records are read as articles."""

import codecs
import os
from typing import Literal
from zoneinfo import ZoneInfo

import webencodings
from pydantic import Field, FilePath, HttpUrl, SecretStr, field_validator

from tdtstream.settings.section import Section

_MAX_DEFAULT_WORKERS = 4


def find_encoding(label: str) -> webencodings.Encoding | None:
    """What browsers mean by `label`, or else Python. Their Shift_JIS and Latin-1 are Windows'."""
    if encoding := webencodings.lookup(label):
        return encoding
    try:
        "".encode(label)  # Refuses the codecs that are not for text, such as zlib.
    except (LookupError, ValueError):
        return None
    return webencodings.Encoding(label, codecs.lookup(label))


class FieldPaths(Section):
    """Where each field lies in a record: a key, or a dotted path such as `body.paragraphs.0`."""

    id: str = "id"
    """The article's id."""
    title: str = "title"
    """The headline."""
    text: str = "text"
    """The body, as one string or a list of paragraphs."""
    published_at: str = "published_at"
    """The date."""
    lang: str = "lang"
    """The language code."""
    source: str = "source"
    """The outlet's name."""
    url: str = "url"
    """The article's address."""
    stream: str = "stream"
    """The stream's name."""
    deleted: str = "deleted"
    """The flag that removes an article."""
    known_topic: str = "known_topic"
    """The name of the topic that the article is known to belong to."""
    tags: str = "tags"
    """The subject labels that a tagger learns from."""
    vector: str = "vector"
    """The article's own embedding, as a list of numbers. It stands in for `encoder.model`."""


class InputSettings(Section):
    fields: FieldPaths = FieldPaths()
    """Where each field lies in a record."""
    pass_through: tuple[str, ...] = ()
    """Input fields, as keys or dotted paths, to copy to the `extra` of events."""
    timezone: ZoneInfo = Field(ZoneInfo("UTC"))
    """The zone of dates that name none, such as `Asia/Tokyo`."""
    date_order: Literal["day_first", "month_first"] | None = None
    """How to read a date such as `01/02/2025`. Unset, such dates count as missing."""
    encoding: str | None = None
    """The encoding of files that are not UTF-8, such as `windows-1252`, `shift_jis` or `utf-16`."""
    workers: int | None = Field(None, ge=1, le=256)
    """Processes that parse, tokenise and tag. By default, one for each available core, up to 4."""
    feed_interval_seconds: float = Field(300, gt=0, le=86_400)
    """How long to wait between polls of feeds."""
    schema_registry_url: HttpUrl | None = None
    """The Schema Registry of Avro and Protobuf records. Unset, only JSON is read."""
    schema_registry_username: str | None = None
    """The user, or the API key, for basic authentication there."""
    schema_registry_password: SecretStr | None = None
    """The password, or the API secret."""
    schema_registry_ca_file: FilePath | None = None
    """PEM certificates to trust there, in place of the system's."""
    schema_registry_cert_file: FilePath | None = None
    """The client's PEM certificate, for mutual TLS."""
    schema_registry_key_file: FilePath | None = None
    """The client's unencrypted PEM key, unless it is in the certificate's file."""

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, label: str | None) -> str | None:
        if label is not None and not find_encoding(label):
            raise ValueError("no encoding has this name")
        return label

    @property
    def worker_count(self) -> int:
        if self.workers:
            return self.workers
        # A container often sees all of its host's cores, and each worker costs memory.
        return min(available_cores(), _MAX_DEFAULT_WORKERS)


def available_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1
