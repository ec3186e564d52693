"""A model: a tagger for each of some languages, kept in one file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tdtstream.errors import DamagedDataError, IncompatibleDataError
from tdtstream.records.analysed import Tagging, Text
from tdtstream.tagging import storage
from tdtstream.tagging.bags import Vocabulary
from tdtstream.tagging.tagger import Description, Precisions, Tagger
from tdtstream.tagging.theta import Theta
from tdtstream.text import ANALYSIS_VERSION

Part = TypeVar("Part", Vocabulary, Theta, Precisions)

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
            taggers = [_assemble(description, arrays) for description in contents.taggers]
        except (msgspec.DecodeError, KeyError) as error:
            raise DamagedDataError(f"the model {path} is damaged: {error!r}") from error
        if contents.analysis_version != ANALYSIS_VERSION:
            raise IncompatibleDataError(
                f"the model {path} was trained with text analysis {contents.analysis_version}, "
                f"and this release has {ANALYSIS_VERSION}: train it again"
            )
        return cls(taggers, checksum)

    def save(self, path: Path) -> None:
        """Write the model, replacing any file at `path` in one step."""
        storage.write(path, *self._encode())

    def tag(self, texts: Sequence[Text]) -> list[Tagging]:
        return tag_by_language(dict.fromkeys(self.taggers, self), texts)

    def _encode(self) -> tuple[bytes, storage.Arrays]:
        descriptions = [tagger.description for tagger in self.taggers.values()]
        arrays = {
            _array_name(lang, type(part), field): array
            for lang, tagger in self.taggers.items()
            for part in (tagger.vocabulary, tagger.theta, tagger.chooser)
            for field, array in part._asdict().items()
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


def _assemble(description: Description, arrays: storage.Arrays) -> Tagger:
    def part(kind: type[Part]) -> Part:
        return kind(*(arrays[_array_name(description.lang, kind, name)] for name in kind._fields))

    return Tagger(description, part(Vocabulary), part(Theta), part(Precisions))


def _array_name(lang: str, part: type[Any], field: str) -> str:
    return f"{lang}/{part.__name__.lower()}/{field}"
