"""What a FILE argument can be: a file, `-`, the address of a feed, or `kafka:TOPIC`.

This module is slow to import, so commands import it when they run.
"""

import itertools
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tdtstream.errors import TdtstreamError
from tdtstream.records.articles import RecordBatch
from tdtstream.settings import Settings
from tdtstream.sources.files import STDIN, Located, locate, read_file

_KAFKA = "kafka:"


def read_batches(
    arguments: Sequence[str],
    settings: Settings,
    *,
    follow: bool = False,
    on_bytes: Callable[[int], object] = lambda _: None,
) -> Iterator[RecordBatch]:
    """Read each argument in turn. A missing file is reported now, before anything is read.

    With `follow`, feeds or one Kafka topic come last and never end. The iterator then blocks
    between arrivals, so give it a daemon thread.
    """
    for argument in filter(_is_file, arguments):
        _size(argument)
    if not follow:
        return itertools.chain.from_iterable(_read(each, settings, on_bytes) for each in arguments)
    feeds = [argument for argument in arguments if _is_feed(argument)]
    topics = [argument for argument in arguments if argument.startswith(_KAFKA)]
    if len(topics) + bool(feeds) > 1:
        raise TdtstreamError("follow either feeds or one Kafka topic")
    files = [each for each in arguments if each not in feeds and each not in topics]
    return itertools.chain(
        read_batches(files, settings, on_bytes=on_bytes),
        _read_feeds(feeds, settings, follow=True) if feeds else (),
        *(_read_topic(topic, settings, follow=True) for topic in topics),
    )


def read_records(
    arguments: Sequence[str], settings: Settings, *, follow: bool = False
) -> Iterator[Located]:
    """As `read_batches`, one record at a time."""
    return locate(read_batches(arguments, settings, follow=follow))


def total_bytes(arguments: Sequence[str]) -> int | None:
    """What `on_bytes` will add up to, if all the arguments are files on disk."""
    sizes = [_size(argument) if _is_file(argument) else None for argument in arguments]
    return None if None in sizes else sum(filter(None, sizes))


def _is_feed(argument: str) -> bool:
    return argument.lower().startswith(("http://", "https://"))


def _is_file(argument: str) -> bool:
    return argument != STDIN and not _is_feed(argument) and not argument.startswith(_KAFKA)


def _size(file: str) -> int | None:
    """``None`` for a pipe."""
    try:
        status = Path(file).stat()
    except OSError as error:
        raise TdtstreamError(f"cannot read {file}: {error.strerror}") from error
    if stat.S_ISDIR(status.st_mode):
        raise TdtstreamError(f"cannot read {file}: it is a directory")
    if not os.access(file, os.R_OK):
        raise TdtstreamError(f"cannot read {file}: permission denied")
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def _read(
    argument: str, settings: Settings, on_bytes: Callable[[int], object]
) -> Iterator[RecordBatch]:
    if _is_feed(argument):
        return _read_feeds([argument], settings, follow=False)
    if argument.startswith(_KAFKA):
        return _read_topic(argument, settings, follow=False)
    return read_file(argument, on_bytes, settings.input)


def _read_feeds(urls: list[str], settings: Settings, *, follow: bool) -> Iterator[RecordBatch]:
    from tdtstream.sources.feeds import read_feeds

    return read_feeds(urls, settings.input, follow=follow)


def _read_topic(argument: str, settings: Settings, *, follow: bool) -> Iterator[RecordBatch]:
    from tdtstream.kafka.client.reader import read_topic
    from tdtstream.sources.registry import RegistryDecoder

    batches = read_topic(settings.kafka, argument.removeprefix(_KAFKA), follow=follow)
    return RegistryDecoder(settings.input).decode_batches(batches)
