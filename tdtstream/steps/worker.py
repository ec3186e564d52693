"""The program that each process of an `AnalyserPool` runs."""

import contextlib
import gc
import logging
import os
import signal
import sys
import threading
from logging.handlers import BufferingHandler
from multiprocessing.connection import Connection

import msgspec

from tdtstream.errors import TdtstreamError
from tdtstream.records import wire
from tdtstream.records.analysed import Analysed
from tdtstream.records.articles import Article, InputRecord, Rejection
from tdtstream.steps.analyser import Analyser
from tdtstream.steps.pool import AnalysedBatch, Encoded, Reply

#: Kafka's default limit of 1 MiB, less room for a key and headers.
_MAX_PAYLOAD_BYTES = 1_000_000


def serve(connection: Connection) -> None:
    """Take the settings, answer with an error or ``None``, then answer batch after batch."""
    logs = BufferingHandler(capacity=sys.maxsize)
    logging.getLogger().addHandler(logs)
    logging.getLogger("tdtstream").setLevel(logging.INFO)
    try:
        analyser = Analyser(connection.recv())
        # Loads the kernels, or compiles them once for all the workers, before this one is ready.
        analyser.analyse_articles([Article(id="", title="Warm up", text="Get set.", lang="en")])
    except TdtstreamError as error:
        connection.send(error)
        return
    connection.send(None)
    gc.freeze()
    requests = msgspec.msgpack.Decoder(list[InputRecord])
    while True:
        batch = _analyse(analyser, requests.decode(connection.recv_bytes()))
        logged = [(entry.name, entry.levelno, entry.getMessage()) for entry in logs.buffer]
        logs.flush()
        connection.send_bytes(msgspec.msgpack.encode(Reply(batch, logged)))


def _analyse(analyser: Analyser, records: list[InputRecord]) -> AnalysedBatch:
    results = analyser.analyse(records)
    return AnalysedBatch(
        [_encode(each) if isinstance(each, Analysed) else each for each in results],
        analyser.tagging_seconds,
        [len(each.tagging.tags) for each in results if isinstance(each, Analysed) and each.tagging],
    )


def _encode(article: Analysed) -> Encoded | Rejection:
    payload = wire.encode(article)
    if len(payload) > _MAX_PAYLOAD_BYTES:
        return Rejection(
            "too_large", f"the article's analysis is over {_MAX_PAYLOAD_BYTES:,} bytes"
        )
    return Encoded(article.stream, payload)


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    # A service manager signals every process at once, but the parent still has batches to finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])))
