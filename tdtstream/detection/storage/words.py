"""The words signal's section of a snapshot.

The layouts here are the format. Arrays go to and from the engine's own layouts by the names of
their fields, so the engine may add a field, or change one's width or place, and still read them.
"""

from collections import OrderedDict
from typing import Any

import msgspec
import numpy as np
from msgspec import Raw, Struct
from numpy.lib.recfunctions import require_fields
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine.engine import Engine
from tdtstream.detection.signals.words.engine.image import ARRAYS, Image
from tdtstream.detection.signals.words.outlets import Outlets
from tdtstream.detection.signals.words.parents import Parents
from tdtstream.detection.signals.words.signal import Language
from tdtstream.detection.state import StreamState
from tdtstream.detection.storage import words1
from tdtstream.detection.storage.arrays import Arrays, Layouts, fields, read_arrays

_LAYOUTS: Layouts = {
    "totals": fields(
        "articles:f8 tokens:f8 explained:f8 paired:f8 decisions:f8 join_rate:f8 joins:f8 "
        "usual_idle_days:f8"
    ),
    "counts": fields("term:u4 holders:f4 articles:f4 count:f4"),
    "passages": fields("key:i8 first:u4 last:u4 articles:u1"),
    "slots": np.dtype("<i4"),
    "articles": fields("time:f8 start:i8 length:u2 tokens:u2 self_contained:u2"),
    "kept": fields("term:u4 weight:u2 count:u1 kind:u1"),
    "topics": fields(
        "norm:f4 permanent:i2 parked:i2 latest:i8 tokens:f4 size:i4 earliest_time:f8 "
        "latest_time:f8 outline:i8"
    ),
    "pinned": np.dtype("<i8"),
    "profiles": fields("term:u4 weight:f4 articles:u4 count:u2 kind:u1 places:u1"),
    "lengths": np.dtype("<i8"),
    "outlines": fields("length:i4 articles:i4 topics:i4 figures:f4 time:f8 latest:i8"),
    "outline_terms": fields("term:u4 weight:f4 articles:u4 kind:u1"),
    "anchors": np.dtype("<i4"),
}


class StoredLanguage(Struct):
    #: The ordinal of the first row of the array ``articles``.
    oldest: int
    arrays: dict[str, memoryview]
    #: By the ids of topics and articles.
    slots: dict[str, int]
    ordinals: dict[str, int]
    outlets: Outlets = msgspec.field(default_factory=Outlets)
    parents: Parents = msgspec.field(default_factory=Parents)


_decode = msgspec.msgpack.Decoder(dict[str, StoredLanguage]).decode


def freeze(state: StreamState) -> OrderedDict[str, object]:
    """A `StoredLanguage` for each language, in containers that `packing` frees as it goes."""
    return OrderedDict((lang, _copy(language)) for lang, language in state.words.languages.items())


def fill(state: StreamState, data: Raw) -> None:
    for lang, stored in _decode(data).items():
        load(state, lang, stored, read_arrays(stored.arrays, _LAYOUTS))


def fill_from_version_1(state: StreamState, data: Raw) -> None:
    for lang, stored in _decode(data).items():
        load(state, lang, stored, words1.upgrade(read_arrays(stored.arrays, words1.LAYOUTS)))


def load(state: StreamState, lang: str, stored: StoredLanguage, found: Arrays) -> None:
    arrays = {
        name: _convert(found[name], layout) if name in found else np.zeros(0, layout)
        for name, layout in ARRAYS.items()
    }
    ledger = state.ledger
    state.words.languages[lang] = Language(
        Engine(Image(stored.oldest, arrays), lang),
        {slot: ledger.topics[topic_id] for topic_id, slot in stored.slots.items()},
        {ordinal: ledger.articles[article_id] for article_id, ordinal in stored.ordinals.items()},
        stored.outlets,
        stored.parents,
    )


def _copy(language: Language) -> OrderedDict[str, object]:
    image = language.engine.freeze()
    return OrderedDict(
        oldest=image.oldest,
        arrays=OrderedDict(
            (name, _convert(image.arrays[name], layout).view(np.uint8).data)
            for name, layout in _LAYOUTS.items()
        ),
        slots=language.slots.copy(),
        ordinals=language.ordinals.copy(),
        outlets=language.outlets.copy(),
        parents=language.parents.copy(),
    )


def _convert(array: NDArray[Any], layout: np.dtype[Any]) -> NDArray[Any]:
    return array if array.dtype == layout else require_fields(array, layout)
