"""A model: a tagger for each of some languages, kept in one file."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tdtstream.errors import DamagedDataError
from tdtstream.records.analysed import Tagging, Text
from tdtstream.records.tags import TagSpellings
from tdtstream.tagging import storage
from tdtstream.tagging.batch import Vocabulary
from tdtstream.tagging.corpus import Example
from tdtstream.tagging.linear.method import LinearMethod
from tdtstream.tagging.pdmm.method import PaperMethod
from tdtstream.tagging.pdmm.theta import Theta
from tdtstream.tagging.quality import Quality
from tdtstream.tagging.tagger import Description, Tagger
from tdtstream.text import ANALYSIS_VERSION

log = logging.getLogger(__name__)

#: Larger batches are no faster, and their scratch memory would grow without bound.
_BATCH = 512


class _Contents(msgspec.Struct):
    analysis_version: int
    taggers: list[Description]


class Model:
    """Immutable, and safe to share between threads."""

    def __init__(self, taggers: Sequence[Tagger], checksum: bytes | None = None) -> None:
        self.taggers = {tagger.description.lang: tagger for tagger in taggers}
        #: What events call this model: the start of its file's checksum.
        self.name = (checksum or storage.checksum(*self._encode())).hex()[:12]

    @classmethod
    def load(cls, path: Path) -> "Model":
        """Map a model file into memory. It may be overwritten or deleted afterwards."""
        description, arrays, checksum = storage.read(path)
        try:
            contents = msgspec.json.decode(description, type=_Contents)
            taggers = [_load_tagger(each, arrays) for each in contents.taggers]
        except (msgspec.DecodeError, KeyError) as error:
            raise DamagedDataError(f"the model {path} is damaged: {error!r}") from error
        if contents.analysis_version != ANALYSIS_VERSION:
            # Most words keep their terms, and the model just does not know the others.
            log.info("the model %s is from another text analysis: training again may help", path)
        return cls(taggers, checksum)

    def save(self, path: Path) -> None:
        """Write the model, replacing any file at `path` in one step."""
        storage.write(path, *self._encode())

    def tag(self, texts: Sequence[Text]) -> list[Tagging]:
        return tag_by_language(dict.fromkeys(self.taggers, self), texts)

    def judge(self, examples: Sequence[Example]) -> Quality:
        """Compare its tags with the true ones, which may be spelt otherwise or given by code."""
        taggings = self.tag([example.text for example in examples])
        if unserved := sum(tagging.model is None for tagging in taggings):
            log.warning("%s articles are in a language that the model lacks", f"{unserved:,}")
        about = [tagger.description for tagger in self.taggers.values()]
        names = {code: name for each in about for name, code in each.codes.items()}
        true = [[names.get(tag, tag) for tag in example.tags] for example in examples]
        respell = TagSpellings(chain.from_iterable(true), self.tag_names()).respell
        given = ([tag.tag for tag in tagging.tags] for tagging in taggings)
        return Quality.of(zip(map(respell, true), map(respell, given), strict=True))

    def tag_names(self) -> list[str]:
        return sorted({tag for tagger in self.taggers.values() for tag in tagger.description.tags})

    def _encode(self) -> tuple[bytes, storage.Arrays]:
        descriptions = [tagger.description for tagger in self.taggers.values()]
        arrays = {
            name: array
            for lang, tagger in self.taggers.items()
            for part in _parts(tagger.description)
            for name, array in _flatten(f"{lang}/{part}", getattr(tagger, part))
        }
        return msgspec.json.encode(_Contents(ANALYSIS_VERSION, descriptions)), arrays


def tag_by_language(models: Mapping[str, Model], texts: Sequence[Text]) -> list[Tagging]:
    """Tag each text with the model for its language. Without one, it gets no tags."""
    by_language = defaultdict(list)
    for index, text in enumerate(texts):
        by_language[text.lang].append(index)
    taggings: dict[int, Tagging] = {}
    for lang, indices in by_language.items():
        if model := models.get(lang):
            for start in range(0, len(indices), _BATCH):
                batch = indices[start : start + _BATCH]
                tagged = model.taggers[lang].tag([texts[index] for index in batch], model.name)
                taggings.update(zip(batch, tagged, strict=True))
    return [taggings.get(index) or Tagging([], [], None) for index in range(len(texts))]


def _flatten(prefix: str, value: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """Name each array in nested named tuples by its path."""
    if isinstance(value, np.ndarray):
        yield prefix, value
    else:
        for field, part in value._asdict().items():
            yield from _flatten(f"{prefix}/{field}", part)


def _unflatten(prefix: str, kind: Any, arrays: storage.Arrays) -> Any:
    if not hasattr(kind, "_fields"):
        return arrays[prefix]
    fields = kind.__annotations__.items()
    return kind(*(_unflatten(f"{prefix}/{field}", part, arrays) for field, part in fields))


def _parts(description: Description) -> dict[str, Any]:
    """The fields of a `Tagger` that hold arrays, and their types."""
    method = LinearMethod if description.method == "default" else PaperMethod
    return {"vocabulary": Vocabulary, "theta": Theta, "method": method}


def _load_tagger(description: Description, arrays: storage.Arrays) -> Tagger:
    parts = {
        name: _unflatten(f"{description.lang}/{name}", kind, arrays)
        for name, kind in _parts(description).items()
    }
    return Tagger(description, **parts)
